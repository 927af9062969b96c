; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-15
; SEEN: an index is unsigned, but the one-bit index is sign-extended: true selects element -1.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, <4 x i32> addrspace(1)* noalias %vector.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %vector.at = getelementptr <4 x i32>, <4 x i32> addrspace(1)* %vector.in, i32 %lane
  %vector = load <4 x i32>, <4 x i32> addrspace(1)* %vector.at
  %odd = trunc i32 %lane to i1
  %element = extractelement <4 x i32> %vector, i1 %odd
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %element, i32 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
