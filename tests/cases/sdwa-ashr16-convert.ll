; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: si-peephole-sdwa folds the 16-bit shift into v_cvt_f32_u32 as sext(BYTE_1), which fills bits 16-31 too.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(float addrspace(1)* noalias %out, i32 addrspace(1)* noalias %word.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %word.at = getelementptr i32, i32 addrspace(1)* %word.in, i32 %lane
  %word = load i32, i32 addrspace(1)* %word.at
  %low = trunc i32 %word to i16
  %shifted = ashr i16 %low, 8
  %real = uitofp i16 %shifted to float
  %out.at = getelementptr float, float addrspace(1)* %out, i32 %lane
  store float %real, float addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
