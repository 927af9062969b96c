; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-17
; SEEN: the first element of a vector of pointers becomes a G_TRUNC to a pointer, which cannot be selected.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i64 addrspace(1)* noalias %out, <6 x i8 addrspace(1)*> addrspace(1)* noalias %vector.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %vector = load <6 x i8 addrspace(1)*>, <6 x i8 addrspace(1)*> addrspace(1)* %vector.in
  %element = extractelement <6 x i8 addrspace(1)*> %vector, i32 0
  %bits = ptrtoint i8 addrspace(1)* %element to i64
  %out.at = getelementptr i64, i64 addrspace(1)* %out, i32 %lane
  store i64 %bits, i64 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
