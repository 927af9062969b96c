; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: regbankselect is "unable to map" the copy of a uniform value from a VGPR to the "s" operand.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %real = uitofp i32 %n to float
  %bits = bitcast float %real to i32
  %copy = call i32 asm "s_mov_b32 $0, $1", "=s,s"(i32 %bits)
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %copy, i32 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
