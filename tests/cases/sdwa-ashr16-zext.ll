; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: si-peephole-sdwa turns the 16-bit shift into sext(BYTE_1) on the 32-bit add. That extends the
;   sign to bit 31, where the shift left bits 16-31 zero: in = 0x8000 gives 0xffffff80, not 0xff80.
; WANTED: the sign reaches bit 15 and no further.
; COUNT: 0 ^v_add\w*32_sdwa .*sext\(
; COUNT: 1+ ^v_ashrrev_i|^v_bfe_i32|sext\(
; COUNT: 1+ ^v_ashrrev_i16|0xffff\b|WORD_0|^v_bfe_u32 .*, 16$
; COUNT: 1 ^global_store_dword
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr i32, i32 addrspace(1)* %in, i32 %lane
  %word = load volatile i32, i32 addrspace(1)* %src
  %low = trunc i32 %word to i16
  %shifted = ashr i16 %low, 8
  %wide = zext i16 %shifted to i32
  %sum = add i32 %wide, %lane
  %dst = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %sum, i32 addrspace(1)* %dst
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
