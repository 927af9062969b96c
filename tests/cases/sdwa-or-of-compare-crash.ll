; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
; APPLIES: 11+ (llvm.amdgcn.ballot is unknown before)
; SEEN-ON: 11-22
; SEEN: both inputs of the `or` become SDWA instructions, one of them a compare. si-peephole-sdwa reads
;   the dst_sel that a compare does not have, and dies.
; WANTED: the compare, the subtraction and the `or`.
; COUNT: 1 ^v_cmp_\w+_u32
; COUNT: 1 ^v_sub
; COUNT: 1 ^v_or3?_b32
; COUNT: 1 ^global_store_dword

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr i32, i32 addrspace(1)* %in, i32 %lane
  %word = load i32, i32 addrspace(1)* %src
  %top = lshr i32 %word, 24
  %bottom = and i32 %word, 255
  %below = icmp ult i32 %top, %lane
  %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %below)
  %gap = sub i32 %lane, %bottom
  %merged = or i32 %votes, %gap
  %dst = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %merged, i32 addrspace(1)* %dst
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.ballot.i32(i1)
