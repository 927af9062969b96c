; llc 22 crashes on this kernel with either selector.
; RUN: not --crash llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o /dev/null
; RUN: rllc-ir --passes=ir-constant-index < %s > %t.bc
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %t.bc | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %t.bc | FileCheck %s
; RUN: env REWRITTEN=%t.bc %check-kernel --command=%S/../ir-program/Inputs/compile-rewritten --mcpu gfx1030 %s

; CHECK-NOT: s_set_gpr_idx_on
; CHECK: global_store_dword
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr <16 x i32>, ptr addrspace(1) %in, i32 %lane
  %row = load volatile <16 x i32>, ptr addrspace(1) %src
  %index = call i32 @llvm.amdgcn.readfirstlane(i32 11)
  %picked = extractelement <16 x i32> %row, i32 %index
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %picked, ptr addrspace(1) %dst
  ret void
}
