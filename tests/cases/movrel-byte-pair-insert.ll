; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; APPLIES: 14+
; SEEN-ON: 14-15
; SEEN: the mask for the new byte is 16 bits wide, so a write to element 0 overwrites element 1 too.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    <2 x i8> addrspace(1)* noalias %out,
    <2 x i8> addrspace(1)* noalias %vector.in,
    i8 addrspace(1)* noalias %value.in,
    i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %vector.at = getelementptr <2 x i8>, <2 x i8> addrspace(1)* %vector.in, i32 %lane
  %vector = load <2 x i8>, <2 x i8> addrspace(1)* %vector.at
  %value.at = getelementptr i8, i8 addrspace(1)* %value.in, i32 %lane
  %value = load i8, i8 addrspace(1)* %value.at
  %index = and i32 %n, 1
  %changed = insertelement <2 x i8> %vector, i8 %value, i32 %index
  %out.at = getelementptr <2 x i8>, <2 x i8> addrspace(1)* %out, i32 %lane
  store <2 x i8> %changed, <2 x i8> addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
