; KIND: stays-right
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906
; APPLIES: 14+
; SEEN-ON: none
; SEEN: an addend of +0 that the IR asks for is kept: -0 + 0 is +0.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    half addrspace(1)* noalias %out,
    half addrspace(1)* noalias %a.in,
    float addrspace(1)* noalias %sign.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a.at = getelementptr half, half addrspace(1)* %a.in, i32 %lane
  %a = load half, half addrspace(1)* %a.at
  %sign.at = getelementptr float, float addrspace(1)* %sign.in, i32 %lane
  %sign = load float, float addrspace(1)* %sign.at
  %wide = fpext half %a to float
  %zero = call float @llvm.copysign.f32(float 0.0, float %sign)
  %sum = call float @llvm.fma.f32(float %wide, float %zero, float 0.0)
  %narrow = fptrunc float %sum to half
  %out.at = getelementptr half, half addrspace(1)* %out, i32 %lane
  store half %narrow, half addrspace(1)* %out.at
  ret void
}

declare float @llvm.copysign.f32(float, float)
declare float @llvm.fma.f32(float, float, float)
declare i32 @llvm.amdgcn.workitem.id.x()
