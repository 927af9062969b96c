; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: si-fix-sgpr-copies reads the 64-bit value for s[20:21] with a single v_readfirstlane_b32, which is illegal.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i64 addrspace(1)* noalias %out, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %real = uitofp i32 %n to float
  %bits = bitcast float %real to i32
  %wide = sext i32 %bits to i64
  %copy = call i64 asm "s_mov_b64 $0, $1", "=s,{s[20:21]}"(i64 %wide)
  %out.at = getelementptr i64, i64 addrspace(1)* %out, i32 %lane
  store i64 %copy, i64 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
