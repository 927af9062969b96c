; KIND: slower
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: a tuple of inline constants is saved to VGPRs across the clobber and copied back.
; WANTED: the constants are written again, straight into the AGPRs.
; COUNT: 0 ^v_accvgpr_read|^buffer_
; CHECK: ; first a[
; CHECK: ; clobber
; CHECK-DAG: v_accvgpr_write_b32 a{{[0-9]+}}, 21{{$}}
; CHECK-DAG: v_accvgpr_write_b32 a{{[0-9]+}}, 22{{$}}
; CHECK-DAG: v_accvgpr_write_b32 a{{[0-9]+}}, 23{{$}}
; CHECK-DAG: v_accvgpr_write_b32 a{{[0-9]+}}, 24{{$}}
; CHECK: ; second a[

define amdgpu_kernel void @k() #0 {
  call void asm sideeffect "; first $0", "a"(<4 x i32> <i32 21, i32 22, i32 23, i32 24>)
  call void asm sideeffect "; clobber", "~{a0},~{a1},~{a2},~{a3},~{a4},~{a5},~{a6},~{a7}"()
  call void asm sideeffect "; second $0", "a"(<4 x i32> <i32 21, i32 22, i32 23, i32 24>)
  ret void
}

attributes #0 = { "amdgpu-num-vgpr"="8" }
