; KIND: slower
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; APPLIES: 14+ (gfx90a is unknown before)
; SEEN-ON: 22
; SEEN: the MFMA writes a second tuple, which is copied back to the first on every trip.
; WANTED: the accumulator stays in one place throughout the loop.
; LOOP-COUNT: 1 ^v_mfma
; LOOP-COUNT: 0 ^v_accvgpr|^v_mov_b\d+\w* \S+ v|^v_pk_mov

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
  %sum0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x, float 1.0, <4 x float> %acc0, i32 0, i32 0, i32 0)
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
