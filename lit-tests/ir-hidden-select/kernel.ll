; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %s | FileCheck --check-prefix=STOCK %s
; RUN: rllc-ir --passes=ir-hidden-select < %s > %t.bc
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %t.bc \
; RUN:   | FileCheck --implicit-check-not=v_xor --implicit-check-not=v_ashr --implicit-check-not=v_lshlrev_b64 %s
; RUN: env REWRITTEN=%t.bc %check-kernel --command=%S/../ir-program/Inputs/compile-rewritten --mcpu gfx1030 %s

; STOCK-DAG: v_xor_b32
; STOCK-DAG: v_ashrrev_i16
; STOCK-DAG: v_lshlrev_b64
; CHECK-COUNT-2: _sdwa {{.*}}sext(
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr i64, ptr addrspace(1) %in, i32 %lane
  %long = load volatile i64, ptr addrspace(1) %src
  %word = trunc i64 %long to i32
  %byte = and i32 %word, 255
  %flipped = xor i32 %byte, 128
  %a = sub i32 %flipped, 128
  %short = trunc i32 %word to i16
  %shifted = ashr i16 %short, 8
  %b = sext i16 %shifted to i32
  %raised = shl i64 %long, 16
  %lowered = ashr i64 %raised, 56
  %c = trunc i64 %lowered to i32
  %difference = sub i32 %a, %b
  %result = or i32 %difference, %c
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %dst
  ret void
}
