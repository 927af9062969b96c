; ARGS: -mtriple=amdgcn--amdpal -mcpu=gfx900
; A function that gets the scratch descriptor from its caller, and so has no user SGPRs.

define amdgpu_gfx float @callable(float %x) {
  ret float %x
}
