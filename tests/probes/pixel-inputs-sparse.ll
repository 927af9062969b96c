; ARGS: -mtriple=amdgcn--amdpal -mcpu=gfx900
; ARGS: -mtriple=amdgcn--mesa3d -mcpu=gfx900 -global-isel
; Inputs that are addressed but unused, and a mask that needs more than one byte of MessagePack.

define amdgpu_ps float @shade(<2 x float>, <2 x float>, <2 x float>, <3 x float>, <2 x float>, <2 x float>, <2 x float>,
                              float, <2 x float> %position) unnamed_addr "InitialPSInputAddr"="0x1a" {
  %x = extractelement <2 x float> %position, i32 0
  ret float %x
}
