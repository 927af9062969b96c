; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; APPLIES: 14+
; SEEN-ON: 14-17
; SEEN: the product is uniform but computed in VGPRs. 14 and 15 report an illegal copy; 16 and 17 replace every mention of
;   s4 and s5 with those VGPRs, the incoming argument included, and die on the result.
; WANTED: the product of the incoming s[4:5] is read back into s4 and s5.
; COUNT: 1 ^v_mul_f64 .*s\[\d+:\d+\]
; COUNT: 2 ^v_readfirstlane_b32
; COUNT: 1 ^s_swappc_b64

declare hidden amdgpu_gfx void @consume(double inreg)

define amdgpu_gfx void @k(double inreg %x) {
  %square = fmul double %x, %x
  call amdgpu_gfx void @consume(double inreg %square)
  ret void
}
