; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; APPLIES: 14+
; SEEN-ON: 17-22
; SEEN: 0 - x is selected as the modifier -x, but 0 - 0 is +0, not -0.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    float addrspace(1)* noalias %out,
    float addrspace(1)* noalias %a.in,
    float addrspace(1)* noalias %sign.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a.at = getelementptr float, float addrspace(1)* %a.in, i32 %lane
  %a = load float, float addrspace(1)* %a.at
  %sign.at = getelementptr float, float addrspace(1)* %sign.in, i32 %lane
  %sign = load float, float addrspace(1)* %sign.at
  %zero = call float @llvm.copysign.f32(float 0.0, float %sign)
  %difference = fsub float 0.0, %zero
  %product = fmul float %difference, %a
  %out.at = getelementptr float, float addrspace(1)* %out, i32 %lane
  store float %product, float addrspace(1)* %out.at
  ret void
}

declare float @llvm.copysign.f32(float, float)
declare i32 @llvm.amdgcn.workitem.id.x()
