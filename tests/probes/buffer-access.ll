; ARGS: -mtriple=amdgcn--amdpal -mcpu=gfx900
; An access that some releases describe with a name that they cannot read back.

define amdgpu_cs float @read(<4 x i32> inreg %buffer) {
  %value = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret float %value
}

declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32)
