; KIND: slower
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908
; APPLIES: 9+
; SEEN-ON: 9-12 22
; SEEN: a literal goes from a VGPR to an AGPR, back to a VGPR across the clobber, and to an AGPR again.
; WANTED: no read back: the second write takes the literal from a VGPR that was set to it.
; COUNT: 0 ^v_accvgpr_read|^buffer_
; COUNT: 1-2 ^v_mov_b32\w* v\d+, 0x1234$
; CHECK: ; first a
; CHECK: ; clobber
; CHECK: v_accvgpr_write_b32 [[AGPR:a[0-9]+]], v
; CHECK: ; second [[AGPR]]

define amdgpu_kernel void @k() #0 {
  call void asm sideeffect "; first $0", "a"(i32 4660)
  call void asm sideeffect "; clobber", "~{a0},~{a1},~{a2},~{a3},~{a4},~{a5},~{a6},~{a7}"()
  call void asm sideeffect "; second $0", "a"(i32 4660)
  ret void
}

attributes #0 = { "amdgpu-num-vgpr"="8" }
