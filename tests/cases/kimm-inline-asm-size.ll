; KIND: size
; ARGS: -mtriple=amdgcn-- -mcpu=gfx1010
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: codeLenInByte counts each inline asm statement as the longest instruction there is: 20 bytes, for 8.
; WANTED: the reported size is the encoded size.
; SIZE: exact
; COUNT: 1 ^v_fmaak_f32

define amdgpu_ps float @k(float %a, float %b) {
  %sum = call float asm "v_fmaak_f32 $0, $1, $2, 0x41200000", "=v,v,v"(float %a, float %b)
  ret float %sum
}
