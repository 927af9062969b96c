; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: regbankselect takes the "+ 3" off the index while it splits the 64-bit read in two, and never puts it back.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    i64 addrspace(1)* noalias %out,
    <8 x i64> addrspace(1)* noalias %first.in,
    <8 x i64> addrspace(1)* noalias %second.in,
    i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first.at = getelementptr <8 x i64>, <8 x i64> addrspace(1)* %first.in, i32 %lane
  %first = load <8 x i64>, <8 x i64> addrspace(1)* %first.at
  %second.at = getelementptr <8 x i64>, <8 x i64> addrspace(1)* %second.in, i32 %lane
  %second = load <8 x i64>, <8 x i64> addrspace(1)* %second.at
  %vector = shufflevector <8 x i64> %first, <8 x i64> %second, <16 x i32> <
      i32 0, i32 8, i32 1, i32 9, i32 2, i32 10, i32 3, i32 11, i32 4, i32 12, i32 5, i32 13, i32 6, i32 14, i32 7, i32 15>
  %low = and i32 %n, 7
  %index = add i32 %low, 3
  %element = extractelement <16 x i64> %vector, i32 %index
  %out.at = getelementptr i64, i64 addrspace(1)* %out, i32 %lane
  store i64 %element, i64 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
