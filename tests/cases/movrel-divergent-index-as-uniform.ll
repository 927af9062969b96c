; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; APPLIES: 14+
; SEEN-ON: 16-21
; SEEN: the read becomes a scalar load at an address that differs between lanes: every lane gets the element of the
;   first.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    i32 addrspace(1)* noalias %out,
    <9 x i32> addrspace(1)* noalias %vector.in,
    i32 addrspace(1)* noalias %word.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %vector = load <9 x i32>, <9 x i32> addrspace(1)* %vector.in
  %word.at = getelementptr i32, i32 addrspace(1)* %word.in, i32 %lane
  %word = load i32, i32 addrspace(1)* %word.at
  %low = and i32 %word, 3
  %index = add i32 %low, 4
  %wide = zext i32 %index to i64
  %element = extractelement <9 x i32> %vector, i64 %wide
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %element, i32 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
