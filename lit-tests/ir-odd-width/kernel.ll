; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %s | FileCheck --check-prefix=STOCK %s
; RUN: rllc-ir --passes=ir-odd-width --mcpu=gfx1030 < %s > %t.bc
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %t.bc \
; RUN:   | FileCheck --implicit-check-not=v_cndmask %s
; RUN: env REWRITTEN=%t.bc %check-kernel --command=%S/../ir-program/Inputs/compile-rewritten --mcpu gfx1030 %s

; STOCK-COUNT-7: v_cndmask_b32
; CHECK: v_movreld_b32
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr <7 x i32>, ptr addrspace(1) %in, i32 %lane
  %row = load <7 x i32>, ptr addrspace(1) %src
  %low = and i32 %n, 3
  %index = add i32 %low, 3
  %updated = insertelement <7 x i32> %row, i32 %lane, i32 %index
  %dst = getelementptr <7 x i32>, ptr addrspace(1) %out, i32 %lane
  store <7 x i32> %updated, ptr addrspace(1) %dst
  ret void
}
