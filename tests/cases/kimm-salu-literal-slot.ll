; KIND: slower
; ARGS: -mtriple=amdgcn-- -mcpu=gfx1150
; APPLIES: 18+ (no scalar float instructions before)
; SEEN-ON: 21-22
; SEEN: s_fmaak_f32 spends its literal on 1.0, an inline constant, so 10.0 needs an s_mov_b32.
; WANTED: one s_fmamk_f32, with 10.0 as the literal and 1.0 inline.
; COUNT: 1 ^s_fma\w+ .*0x41200000.* 1\.0$
; COUNT: 0 ^s_mov_b32

define amdgpu_ps float @k(float inreg %x) {
  %y = call float @llvm.fma.f32(float %x, float 10.0, float 1.0)
  ret float %y
}

declare float @llvm.fma.f32(float, float, float)
