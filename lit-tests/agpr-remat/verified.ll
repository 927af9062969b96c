; The writes stay below the clobber, and llc's verifier accepts what keeps them there.
; RUN: rllc --rllc-strict -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908 -verify-machineinstrs < %s | FileCheck %s

; CHECK: ; first a[
; CHECK-NOT: v_accvgpr
; CHECK: ; clobber
; CHECK-DAG: v_accvgpr_write_b32 a{{[0-9]+}}, -7
; CHECK-DAG: v_accvgpr_write_b32 a{{[0-9]+}}, -1
; CHECK: ; second a[
define amdgpu_kernel void @k() {
  call void asm sideeffect "; first $0", "a"(i64 -7)
  call void asm sideeffect "; clobber", "~{a0},~{a1},~{a2},~{a3}"()
  call void asm sideeffect "; second $0", "a"(i64 -7)
  ret void
}
