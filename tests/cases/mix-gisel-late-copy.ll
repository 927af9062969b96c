; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906 -O0 -global-isel
; APPLIES: 14+
; SEEN-ON: 16
; SEEN: instruction-select puts the copy of the negated operand to a VGPR after the v_fma_mix_f32 that reads it.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(float addrspace(1)* noalias %out, float addrspace(1)* noalias %b.in, i32 %n, i32 %m) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %b.at = getelementptr float, float addrspace(1)* %b.in, i32 %lane
  %b = load float, float addrspace(1)* %b.at
  %word = xor i32 %n, %m
  %pair = bitcast i32 %word to <2 x half>
  %a = extractelement <2 x half> %pair, i32 0
  %negated = fneg half %a
  %wide = fpext half %negated to float
  %sum = call float @llvm.fma.f32(float %b, float %wide, float 41.0)
  %out.at = getelementptr float, float addrspace(1)* %out, i32 %lane
  store float %sum, float addrspace(1)* %out.at
  ret void
}

declare float @llvm.fma.f32(float, float, float)
declare i32 @llvm.amdgcn.workitem.id.x()
