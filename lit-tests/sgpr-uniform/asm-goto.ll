; REQUIRES: llvm-22-or-newer
; A loop around a statement that can jump would be left with some lanes off.
; RUN: not rllc -mtriple=amdgcn-- -mcpu=gfx900 %s -o - 2>&1 | FileCheck %s
; CHECK: in function f: a scalar operand of inline asm is divergent {{.*}} can jump

; The constraint "r" takes a register of either kind.
; RUN: sed 's/"s,/"r,/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-- -mcpu=gfx900 %t.ll -o %t.stock
; RUN: rllc -mtriple=amdgcn-- -mcpu=gfx900 --rllc-disable=kimm-operands %t.ll -o - | diff %t.stock -

define void @f(i32 %x) {
  callbr void asm "v_cmp_lt_u32 vcc, 9, $0; s_cbranch_vccz ${1:l}", "s,!i"(i32 %x) to label %next [label %end]
next:
  store volatile i32 %x, ptr addrspace(3) null
  br label %end
end:
  ret void
}
