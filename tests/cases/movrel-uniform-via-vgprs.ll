; KIND: slower
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: a uniform vector with a uniform index is copied to 16 VGPRs, only to be read with v_movrels.
; WANTED: it is indexed where it is (s_movrels), or the one element is loaded.
; COUNT: 0-4 ^v_mov_b32
; COUNT: 2+ ^s_movrels_b32|^s_load_dword s\d+, s\S+ s\d+|^s_cselect
; COUNT: 1 ^global_store_dword

define amdgpu_kernel void @k(i32 addrspace(1)* %out, <16 x i32> addrspace(1)* %in, i32 %index) {
  %table = load <16 x i32>, <16 x i32> addrspace(1)* %in
  %first = extractelement <16 x i32> %table, i32 %index
  %neighbour = xor i32 %index, 1
  %second = extractelement <16 x i32> %table, i32 %neighbour
  %sum = add i32 %first, %second
  store i32 %sum, i32 addrspace(1)* %out
  ret void
}
