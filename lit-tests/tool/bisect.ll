; RUN: rllc-tool bisect -- %S/Inputs/lacks 'v_xor.*7' rllc -mcpu=gfx900 %s -o - | FileCheck %s
; CHECK:      passes with --rllc-limit=[[#LOW:]]
; CHECK-SAME: and fails with --rllc-limit=[[#LOW+1]], which adds:
; CHECK-NEXT: sdwa-scalars in culprit: made 0x7 an inline constant of SDWA
; CHECK-NOT:  {{.}}

; A program that needs a repair is bisected with its repairs.
; RUN: rllc-tool bisect -- %S/Inputs/lacks 'v_xor.*7\|sext(' rllc -mcpu=gfx900 %s -o - | FileCheck --check-prefix=KEPT %s
; KEPT:      --rllc-keep-repairs, which adds:
; KEPT-NEXT: sdwa-scalars in culprit: made 0x7

; RUN: not rllc-tool bisect -- %S/Inputs/lacks v_mfma rllc -mcpu=gfx900 %s -o - 2>&1 | FileCheck --check-prefix=PASSES %s
; RUN: not rllc-tool bisect -- %S/Inputs/lacks s_setpc rllc -mcpu=gfx900 %s -o - 2>&1 | FileCheck --check-prefix=ALWAYS %s
; RUN: not rllc-tool bisect -- false 2>&1 | FileCheck --check-prefix=UNUSED %s
; PASSES: error: the command passes with every rewrite
; ALWAYS: error: the command fails with plain llc too
; UNUSED: error: the command did not run rllc

target triple = "amdgcn-amd-amdhsa"

define i32 @before(i32 %x) {
  %high = lshr i32 %x, 16
  %sum = add i32 %high, 7
  ret i32 %sum
}

define i32 @culprit(i32 %x) {
  %high = lshr i32 %x, 16
  %flipped = xor i32 %high, 7
  ret i32 %flipped
}

define i32 @after(i32 %x) {
  %high = lshr i32 %x, 16
  %joined = or i32 %high, 7
  ret i32 %joined
}

define i32 @repaired(i16 %x, i32 %y) {
  %shifted = ashr i16 %x, 8
  %wide = zext i16 %shifted to i32
  %sum = add i32 %wide, %y
  ret i32 %sum
}
