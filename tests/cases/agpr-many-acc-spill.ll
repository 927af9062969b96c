; KIND: slower
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; APPLIES: 14+ (gfx90a is unknown before)
; SEEN-ON: 22
; SEEN: eight accumulators fill the 256 AGPRs exactly; the loop has hundreds of copies and spills to scratch.
; WANTED: each accumulator is updated in place.
; LOOP-COUNT: 8 ^v_mfma
; LOOP-COUNT: 0 ^v_accvgpr
; COUNT: 0 ^(buffer|scratch)_(load|store)

define amdgpu_kernel void @k(<32 x float> addrspace(1)* %out, float addrspace(1)* %in, i32 %count) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %acc0 = phi <32 x float> [ zeroinitializer, %entry ], [ %sum0, %loop ]
  %acc1 = phi <32 x float> [ zeroinitializer, %entry ], [ %sum1, %loop ]
  %acc2 = phi <32 x float> [ zeroinitializer, %entry ], [ %sum2, %loop ]
  %acc3 = phi <32 x float> [ zeroinitializer, %entry ], [ %sum3, %loop ]
  %acc4 = phi <32 x float> [ zeroinitializer, %entry ], [ %sum4, %loop ]
  %acc5 = phi <32 x float> [ zeroinitializer, %entry ], [ %sum5, %loop ]
  %acc6 = phi <32 x float> [ zeroinitializer, %entry ], [ %sum6, %loop ]
  %acc7 = phi <32 x float> [ zeroinitializer, %entry ], [ %sum7, %loop ]
  %at = add i32 %i, %lane
  %src = getelementptr float, float addrspace(1)* %in, i32 %at
  %x = load float, float addrspace(1)* %src
  %sum0 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %x, float 1.0, <32 x float> %acc0, i32 0, i32 0, i32 0)
  %sum1 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %x, float 2.0, <32 x float> %acc1, i32 0, i32 0, i32 0)
  %sum2 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %x, float 3.0, <32 x float> %acc2, i32 0, i32 0, i32 0)
  %sum3 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %x, float 4.0, <32 x float> %acc3, i32 0, i32 0, i32 0)
  %sum4 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %x, float 5.0, <32 x float> %acc4, i32 0, i32 0, i32 0)
  %sum5 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %x, float 6.0, <32 x float> %acc5, i32 0, i32 0, i32 0)
  %sum6 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %x, float 7.0, <32 x float> %acc6, i32 0, i32 0, i32 0)
  %sum7 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %x, float 8.0, <32 x float> %acc7, i32 0, i32 0, i32 0)
  %next = add i32 %i, 64
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done

done:
  %dst0 = getelementptr <32 x float>, <32 x float> addrspace(1)* %out, i32 %lane
  store <32 x float> %sum0, <32 x float> addrspace(1)* %dst0
  %dst1 = getelementptr <32 x float>, <32 x float> addrspace(1)* %dst0, i32 256
  store <32 x float> %sum1, <32 x float> addrspace(1)* %dst1
  %dst2 = getelementptr <32 x float>, <32 x float> addrspace(1)* %dst0, i32 512
  store <32 x float> %sum2, <32 x float> addrspace(1)* %dst2
  %dst3 = getelementptr <32 x float>, <32 x float> addrspace(1)* %dst0, i32 768
  store <32 x float> %sum3, <32 x float> addrspace(1)* %dst3
  %dst4 = getelementptr <32 x float>, <32 x float> addrspace(1)* %dst0, i32 1024
  store <32 x float> %sum4, <32 x float> addrspace(1)* %dst4
  %dst5 = getelementptr <32 x float>, <32 x float> addrspace(1)* %dst0, i32 1280
  store <32 x float> %sum5, <32 x float> addrspace(1)* %dst5
  %dst6 = getelementptr <32 x float>, <32 x float> addrspace(1)* %dst0, i32 1536
  store <32 x float> %sum6, <32 x float> addrspace(1)* %dst6
  %dst7 = getelementptr <32 x float>, <32 x float> addrspace(1)* %dst0, i32 1792
  store <32 x float> %sum7, <32 x float> addrspace(1)* %dst7
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float, float, <32 x float>, i32, i32, i32)

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
