; KIND: slower
; ARGS: -mtriple=amdgcn-- -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: two conversions, then one or two more instructions to pack the halves.
; WANTED: the second conversion writes the high half and preserves the low one.
; COUNT: 2 ^v_cvt_f16_f32
; COUNT: 1 ^v_cvt_f16_f32_sdwa .*UNUSED_PRESERVE
; COUNT: 2 ^v_

define <2 x half> @k(float %a, float %b) {
  %low = fptrunc float %a to half
  %high = fptrunc float %b to half
  %half_full = insertelement <2 x half> undef, half %low, i32 0
  %pair = insertelement <2 x half> %half_full, half %high, i32 1
  ret <2 x half> %pair
}
