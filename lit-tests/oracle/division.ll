; The oracle's v_div_scale, v_div_fmas and v_div_fixup give the host's quotients, for huge and tiny operands too.
; REQUIRES: llvm-15-or-newer
; RUN: %check-kernel --mcpu gfx90a --threads 1024 --inputs 4 %s

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <2 x float>, ptr addrspace(1) %in, i32 %lane
  %pair = load <2 x float>, ptr addrspace(1) %from
  %numerator = extractelement <2 x float> %pair, i32 0
  %denominator = extractelement <2 x float> %pair, i32 1
  %quotient = fdiv float %numerator, %denominator
  %to = getelementptr float, ptr addrspace(1) %out, i32 %lane
  store float %quotient, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
