; KIND: size
; ARGS: -mtriple=amdgcn-- -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 14-22
; SEEN: codeLenInByte counts the constant of v_madak_f32 twice: 12 bytes for an 8-byte instruction.
; WANTED: the reported size is the encoded size.
; SIZE: exact
; COUNT: 1 ^v_madak_f32

define amdgpu_ps float @k(float %a, float %b) #0 {
  %product = fmul float %a, %b
  %sum = fadd float %product, 10.0
  ret float %sum
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
