; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -global-isel
; APPLIES: 18+
; SEEN-ON: 18-22
; SEEN: instruction-select looks through the copies to VGPRs, and gives v_fma_mixhi_f16 three SGPRs.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(<2 x half> addrspace(1)* noalias %out, half addrspace(1)* noalias %low.in, i32 %n) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low.at = getelementptr half, half addrspace(1)* %low.in, i32 %lane
  %low = load half, half addrspace(1)* %low.at
  %bits = trunc i32 %n to i16
  %a = bitcast i16 %bits to half
  %wide = fpext half %a to float
  %sum = call float @llvm.fma.f32(float %wide, float 1024.0, float -0.375)
  %high = fptrunc float %sum to half
  %first = insertelement <2 x half> undef, half %low, i32 0
  %pair = insertelement <2 x half> %first, half %high, i32 1
  %out.at = getelementptr <2 x half>, <2 x half> addrspace(1)* %out, i32 %lane
  store <2 x half> %pair, <2 x half> addrspace(1)* %out.at
  ret void
}

declare float @llvm.fma.f32(float, float, float)
declare i32 @llvm.amdgcn.workitem.id.x()
