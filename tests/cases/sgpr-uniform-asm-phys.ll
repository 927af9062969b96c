; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: "illegal VGPR to SGPR copy": a uniform product, computed in a VGPR, is wanted in s20.
; WANTED: the value is read into s20.
; COUNT: 1+ ^v_read(first)?lane_b32
; CHECK: {{v_readfirstlane_b32|v_readlane_b32|s_mov_b32}} s20,
; CHECK: s_brev_b32 s{{[0-9]+}}, s20

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in, i32 %n) {
  %real = uitofp i32 %n to float
  %product = fmul float %real, 3.0
  %bits = bitcast float %product to i32
  %reversed = call i32 asm "s_brev_b32 $0, $1", "=s,{s20}"(i32 %bits)
  store i32 %reversed, i32 addrspace(1)* %out
  ret void
}
