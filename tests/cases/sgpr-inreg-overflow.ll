; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; APPLIES: 18+ (this convention ignores inreg before)
; SEEN-ON: 18-22
; SEEN: there are more inreg arguments than SGPRs, so the last one arrives in a VGPR (v0 up to 19, then
;   v2). Passing it on in an SGPR is an "illegal VGPR to SGPR copy".
; WANTED: an inreg argument is uniform wherever it arrives, so it is read into s0.
; COUNT: 1+ ^v_readfirstlane_b32 s\d+, v[02]$
; CHECK: {{v_readfirstlane_b32|v_readlane_b32|s_mov_b32}} s0,
; CHECK: s_swappc_b64

declare hidden void @consume(i32 inreg)

define void @forward(<16 x i32> inreg %unused, <4 x i32> inreg %also_unused, i32 inreg %last) {
  call void @consume(i32 inreg %last)
  ret void
}
