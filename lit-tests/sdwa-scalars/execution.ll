; Inline constants of each kind, and a pair of halves, compute what the IR says. With llc's peephole off, so do rllc's folds.
; RUN: %check-kernel --mcpu gfx900 %s -verify-machineinstrs
; RUN: %check-kernel --mcpu gfx1030 %s -verify-machineinstrs
; RUN: %check-kernel --mcpu gfx803 %s -amdgpu-sdwa-peephole=0 --rllc-passes=all
; RUN: %check-kernel --mcpu gfx90a %s -amdgpu-sdwa-peephole=0 --rllc-passes=all
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck %s
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -amdgpu-sdwa-peephole=0 --rllc-passes=sdwa-scalars < %s | FileCheck %s
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -amdgpu-sdwa-peephole=0 < %s | FileCheck --check-prefix=OFF %s

; CHECK-DAG: v_xor_b32_sdwa {{.*}} -9{{.*}}sel:WORD_1
; CHECK-DAG: v_max_u32_sdwa {{.*}} 64{{.*}}sel:BYTE_3
; CHECK-DAG: v_cvt_f16_f32_sdwa {{.*}}UNUSED_PRESERVE
; OFF-NOT: _sdwa

define amdgpu_kernel void @k(<4 x i32> addrspace(1)* noalias %out, <4 x i32> addrspace(1)* noalias %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, <4 x i32> addrspace(1)* %in, i32 %lane
  %words = load volatile <4 x i32>, <4 x i32> addrspace(1)* %from
  %a = extractelement <4 x i32> %words, i32 0
  %b = extractelement <4 x i32> %words, i32 1
  %c = extractelement <4 x i32> %words, i32 2
  %d = extractelement <4 x i32> %words, i32 3
  %a.high = lshr i32 %a, 16
  %negative = xor i32 %a.high, -9
  %b.top = lshr i32 %b, 24
  %largest = call i32 @llvm.umax.i32(i32 %b.top, i32 64)
  %c.real = sitofp i32 %c to float
  %d.real = uitofp i32 %d to float
  %c.small = fmul float %c.real, 0x3EB0000000000000
  %d.small = call float @llvm.floor.f32(float %d.real)
  %c.less = fadd float %c.small, 3.0
  %low = fptrunc float %c.less to half
  %high = fptrunc float %d.small to half
  %begun = insertelement <2 x half> undef, half %low, i32 0
  %pair = insertelement <2 x half> %begun, half %high, i32 1
  %packed = bitcast <2 x half> %pair to i32
  %one = insertelement <4 x i32> zeroinitializer, i32 %negative, i32 0
  %two = insertelement <4 x i32> %one, i32 %largest, i32 1
  %three = insertelement <4 x i32> %two, i32 %packed, i32 2
  %to = getelementptr <4 x i32>, <4 x i32> addrspace(1)* %out, i32 %lane
  store <4 x i32> %three, <4 x i32> addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.umax.i32(i32, i32)
declare float @llvm.floor.f32(float)
