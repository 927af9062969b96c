; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906
; APPLIES: 14+
; SEEN-ON: 17-22
; SEEN: v_mad_mixhi_f16 and v_fma_mixhi_f16: the product is selected as a * b + 0, and -0 + 0 is +0.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    <2 x half> addrspace(1)* noalias %out,
    half addrspace(1)* noalias %low.in,
    float addrspace(1)* noalias %a.in,
    float addrspace(1)* noalias %sign.in) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low.at = getelementptr half, half addrspace(1)* %low.in, i32 %lane
  %low = load half, half addrspace(1)* %low.at
  %a.at = getelementptr float, float addrspace(1)* %a.in, i32 %lane
  %a = load float, float addrspace(1)* %a.at
  %sign.at = getelementptr float, float addrspace(1)* %sign.in, i32 %lane
  %sign = load float, float addrspace(1)* %sign.at
  %zero = call float @llvm.copysign.f32(float 0.0, float %sign)
  %product = fmul float %a, %zero
  %high = fptrunc float %product to half
  %first = insertelement <2 x half> undef, half %low, i32 0
  %pair = insertelement <2 x half> %first, half %high, i32 1
  %out.at = getelementptr <2 x half>, <2 x half> addrspace(1)* %out, i32 %lane
  store <2 x half> %pair, <2 x half> addrspace(1)* %out.at
  ret void
}

declare float @llvm.copysign.f32(float, float)
declare i32 @llvm.amdgcn.workitem.id.x()
