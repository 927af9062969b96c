; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
; APPLIES: 9+
; SEEN-ON: 10-22
; SEEN: si-peephole-sdwa folds the shift into the v_movrels before it. That SDWA form has no encoding,
;   and llc dies in branch relaxation.
; WANTED: an indexed read, then the shift.
; COUNT: 0 ^v_movrel\w*_sdwa
; COUNT: 1+ ^v_movrels|^v_cndmask
; COUNT: 1+ ^v_lshlrev_b32\w* v\d+, 16,|dst_sel:WORD_1
; COUNT: 1 _store_dword
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* %out, <16 x i32> addrspace(1)* %in, i32 %index) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr <16 x i32>, <16 x i32> addrspace(1)* %in, i32 %lane
  %row = load volatile <16 x i32>, <16 x i32> addrspace(1)* %src
  %picked = extractelement <16 x i32> %row, i32 %index
  %high = shl i32 %picked, 16
  %dst = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %high, i32 addrspace(1)* %dst
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
