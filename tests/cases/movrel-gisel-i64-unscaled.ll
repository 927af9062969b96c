; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; APPLIES: 11+ (GlobalISel cannot select it before)
; SEEN-ON: 11-22
; SEEN: the element index goes into m0 as it is, but s_movrels_b64 counts m0 in 32-bit registers:
;   index 2 reads element 1.
; WANTED: the index is doubled, or the element is picked by comparisons.
; COUNT: 1+ ^s_lshl_b32 \w+, \w+, 1$|^s_add_[iu]32 \w+, (\w+), \1$|^s_mulk?_i32 .*, (0x)?2$|^s_cselect|^v_cndmask
; COUNT: 1+ ^[sv]_movrels|^s_set_gpr_idx_on|^s_cselect|^v_cndmask
; COUNT: 1 ^global_store_dwordx2
; EXECUTE:

define amdgpu_kernel void @k(i64 addrspace(1)* %out, <8 x i64> addrspace(1)* %in, i32 %index) {
  %table = load <8 x i64>, <8 x i64> addrspace(1)* %in
  %mixed = xor <8 x i64> %table, <i64 11, i64 12, i64 13, i64 14, i64 15, i64 16, i64 17, i64 18>
  %picked = extractelement <8 x i64> %mixed, i32 %index
  store i64 %picked, i64 addrspace(1)* %out
  ret void
}
