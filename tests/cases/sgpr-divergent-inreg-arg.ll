; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
; APPLIES: 12+ (amdgpu_gfx is unknown before)
; SEEN-ON: 12-22
; SEEN: "illegal VGPR to SGPR copy", which does not tell the author what is wrong.
; WANTED: the argument differs by lane, so a lone v_readfirstlane would be wrong code. Either a loop that
;   calls once for each distinct value, or an error that says the value is divergent.
; OR-ERROR: (?i)divergent|not uniform|non-?uniform
; LOOP-COUNT: 1+ ^v_readfirstlane_b32
; LOOP-COUNT: 1+ ^v_cmpx?_eq_[iu]32
; LOOP-COUNT: 1+ saveexec|^v_cmpx
; LOOP-COUNT: 1 ^s_swappc_b64

declare hidden amdgpu_gfx void @consume(i32 inreg)

define amdgpu_gfx void @forward(i32 %per_lane) {
  call amdgpu_gfx void @consume(i32 inreg %per_lane)
  ret void
}
