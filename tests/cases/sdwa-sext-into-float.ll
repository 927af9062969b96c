; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: si-peephole-sdwa folds the arithmetic shift into the multiply as a sign-extending WORD_1. A float
;   operand has no such modifier: older releases print it as a negation, newer ones drop it.
; WANTED: an integer instruction extends the sign, and the multiply reads whole, unnegated registers.
; COUNT: 0 ^v_mul_f32_sdwa .*src[01]_sel:(WORD|BYTE)
; COUNT: 0 ^v_mul_f32\w* .*-v
; COUNT: 1+ ^v_ashrrev_i32|^v_bfe_i32|sext\(
; COUNT: 1 ^v_mul_f32
; COUNT: 1 ^global_store_dword
; EXECUTE:

define amdgpu_kernel void @k(float addrspace(1)* %out, i32 addrspace(1)* %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr i32, i32 addrspace(1)* %in, i32 %lane
  %word = load volatile i32, i32 addrspace(1)* %src
  %high = ashr i32 %word, 16
  %bits = bitcast i32 %high to float
  %scale = uitofp i32 %lane to float
  %product = fmul float %bits, %scale
  %dst = getelementptr float, float addrspace(1)* %out, i32 %lane
  store float %product, float addrspace(1)* %dst
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
