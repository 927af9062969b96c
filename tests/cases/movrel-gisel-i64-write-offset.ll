; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: regbankselect takes the "+ 3" off the index while it splits the 64-bit write in two, and never puts it back.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    <16 x i64> addrspace(1)* noalias %out,
    <16 x i64> addrspace(1)* noalias %vector.in,
    i64 addrspace(1)* noalias %value.in,
    i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %vector.at = getelementptr <16 x i64>, <16 x i64> addrspace(1)* %vector.in, i32 %lane
  %vector = load <16 x i64>, <16 x i64> addrspace(1)* %vector.at
  %value.at = getelementptr i64, i64 addrspace(1)* %value.in, i32 %lane
  %value = load i64, i64 addrspace(1)* %value.at
  %low = and i32 %n, 7
  %index = add i32 %low, 3
  %changed = insertelement <16 x i64> %vector, i64 %value, i32 %index
  %out.at = getelementptr <16 x i64>, <16 x i64> addrspace(1)* %out, i32 %lane
  store <16 x i64> %changed, <16 x i64> addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
