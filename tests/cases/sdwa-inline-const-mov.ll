; KIND: slower
; ARGS: -mtriple=amdgcn-- -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: v_mov_b32 puts 7 in a VGPR only to feed the SDWA add.
; WANTED: one instruction: from gfx9 on, an SDWA operand may be an inline constant.
; COUNT: 1 ^v_add_u32_sdwa .*\b7\b.*WORD_1
; COUNT: 1 ^v_

define i32 @k(i32 %word) {
  %high = lshr i32 %word, 16
  %sum = add i32 %high, 7
  ret i32 %sum
}
