; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel
; APPLIES: 15+
; SEEN-ON: 21-22
; SEEN: "cannot select" the G_TRUNC of a 32-bit VGPR to the 16-bit operand of v_fma_mix.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    float addrspace(1)* noalias %out,
    i32 addrspace(1)* noalias %word.in,
    float addrspace(1)* noalias %b.in,
    float addrspace(1)* noalias %c.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %word.at = getelementptr i32, i32 addrspace(1)* %word.in, i32 %lane
  %word = load i32, i32 addrspace(1)* %word.at
  %b.at = getelementptr float, float addrspace(1)* %b.in, i32 %lane
  %b = load float, float addrspace(1)* %b.at
  %c.at = getelementptr float, float addrspace(1)* %c.in, i32 %lane
  %c = load float, float addrspace(1)* %c.at
  %bits = trunc i32 %word to i16
  %a = bitcast i16 %bits to half
  %wide = fpext half %a to float
  %sum = call float @llvm.fma.f32(float %wide, float %b, float %c)
  %narrow = fptrunc float %sum to half
  %back = fpext half %narrow to float
  %out.at = getelementptr float, float addrspace(1)* %out, i32 %lane
  store float %back, float addrspace(1)* %out.at
  ret void
}

declare float @llvm.fma.f32(float, float, float)
declare i32 @llvm.amdgcn.workitem.id.x()
