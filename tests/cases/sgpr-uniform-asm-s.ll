; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: the product is uniform but computed in a VGPR, and the "s" operand is printed as that VGPR.
;   llc exits with 0; only an assembler notices.
; WANTED: the value is read into an SGPR first.
; COUNT: 1+ ^v_read(first)?lane_b32
; COUNT: 1 ^s_brev_b32 s\d+, s\d+$

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in, i32 %n) {
  %real = uitofp i32 %n to float
  %product = fmul float %real, 3.0
  %bits = bitcast float %product to i32
  %reversed = call i32 asm "s_brev_b32 $0, $1", "=s,s"(i32 %bits)
  store i32 %reversed, i32 addrspace(1)* %out
  ret void
}
