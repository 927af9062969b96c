; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: regbankselect is "unable to map" the copy of a uniform value from VGPRs to s[20:21].
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i64 addrspace(1)* noalias %out, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %real = uitofp i32 %n to float
  %bits = bitcast float %real to i32
  %wide = zext i32 %bits to i64
  %copy = call i64 asm "s_mov_b64 $0, $1", "=s,{s[20:21]}"(i64 %wide)
  %out.at = getelementptr i64, i64 addrspace(1)* %out, i32 %lane
  store i64 %copy, i64 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
