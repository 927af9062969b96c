; An accumulator that a loop only adds to stays in AGPRs, also when the loop may be skipped and more MFMA follows.
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a --rllc-tune=off --rllc-strict -verify-machineinstrs %s -o - | FileCheck %s
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908 --rllc-tune=off --rllc-strict -verify-machineinstrs %s -o - | FileCheck %s
; RUN: env RLLC_FLAGS=--rllc-tune=off %check-kernel --mcpu gfx90a --kernel k %s
; RUN: env RLLC_FLAGS=--rllc-tune=off %check-kernel --mcpu gfx908 --kernel k %s

; CHECK: Inner Loop Header
; CHECK-NOT: v_accvgpr
; CHECK: v_mfma_f32_16x16x4f32 [[ACC:[av]\[[0-9:]+\]]], v{{[0-9]+}}, v{{[0-9]+}}, [[ACC]]
; CHECK-NOT: v_accvgpr
; CHECK: s_cbranch

define amdgpu_kernel void @k(<4 x float> addrspace(1)* %out, i32 addrspace(1)* %in) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %word = load i32, i32 addrspace(1)* %in
  %count = and i32 %word, 7
  %none = icmp eq i32 %count, 0
  br i1 %none, label %done, label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %acc = phi <4 x float> [ <float 1.0, float 3.0, float 0.0, float 3.0>, %entry ], [ %sum, %loop ]
  %at = add i32 %i, %lane
  %x = uitofp i32 %at to float
  %sum = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x, float %x, <4 x float> %acc, i32 0, i32 0, i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done

done:
  %carried = phi <4 x float> [ zeroinitializer, %entry ], [ %sum, %loop ]
  %last = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float 2.0, float 1.0, <4 x float> %carried, i32 0, i32 0, i32 0)
  %mixed = shufflevector <4 x float> %last, <4 x float> %carried, <4 x i32> <i32 3, i32 4, i32 0, i32 6>
  %to = getelementptr <4 x float>, <4 x float> addrspace(1)* %out, i32 %lane
  store <4 x float> %mixed, <4 x float> addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float, float, <4 x float>, i32, i32, i32)

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
