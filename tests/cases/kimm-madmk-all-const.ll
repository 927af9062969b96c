; KIND: slower
; ARGS: -mtriple=amdgcn-- -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: with factor and addend both literals: a move, v_mac_f32, and a second move to carry the result to v0.
; WANTED: one move, and v_madmk_f32 or v_madak_f32 for the other literal.
; COUNT: 1 ^v_mad\w+ v0,
; COUNT: 2 0x41200000|0x41300000
; COUNT: 2 ^[sv]_

define amdgpu_ps float @k(float %a) #0 {
  %product = fmul float %a, 10.0
  %sum = fadd float %product, 11.0
  ret float %sum
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
