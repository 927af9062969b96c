; KIND: slower
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; APPLIES: 14+ (gfx90a is unknown before)
; SEEN-ON: 14-22
; SEEN: the accumulator is scaled in VGPRs, written to AGPRs for the MFMA and read back, on every trip.
; WANTED: no copies: this target's MFMA can accumulate in VGPRs, and there are plenty free.
; LOOP-COUNT: 1 ^v_mfma
; LOOP-COUNT: 2-4 ^v_(pk_)?mul_f32
; LOOP-COUNT: 0 ^v_accvgpr

define amdgpu_kernel void @k(<4 x float> addrspace(1)* %out, float addrspace(1)* %in, i32 %count) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %acc0 = phi <4 x float> [ zeroinitializer, %entry ], [ %sum0, %loop ]
  %at = add i32 %i, %lane
  %src = getelementptr float, float addrspace(1)* %in, i32 %at
  %x = load float, float addrspace(1)* %src
  %one = insertelement <4 x float> undef, float %x, i32 0
  %factor = shufflevector <4 x float> %one, <4 x float> undef, <4 x i32> zeroinitializer
  %scaled = fmul <4 x float> %acc0, %factor
  %sum0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x, float 1.0, <4 x float> %scaled, i32 0, i32 0, i32 0)
  %next = add i32 %i, 64
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done

done:
  %dst0 = getelementptr <4 x float>, <4 x float> addrspace(1)* %out, i32 %lane
  store <4 x float> %sum0, <4 x float> addrspace(1)* %dst0
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float, float, <4 x float>, i32, i32, i32)

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
