; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; APPLIES: 14+
; SEEN-ON: 14-17
; SEEN: a uniform 16-bit value, computed in a VGPR, does not reach s20: the copy is illegal, or the VGPR is printed in
;   its place.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i16 addrspace(1)* noalias %out, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %real = uitofp i32 %n to float
  %bits = bitcast float %real to i32
  %word = trunc i32 %bits to i16
  %copy = call i16 asm "s_mov_b32 $0, $1", "=s,{s20}"(i16 %word)
  %out.at = getelementptr i16, i16 addrspace(1)* %out, i32 %lane
  store i16 %copy, i16 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
