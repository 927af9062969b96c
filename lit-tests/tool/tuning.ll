; A kernel that spills until its second try.
; DEFINE: %{arguments} = -mcpu=gfx900 %S/../tuning/invariants.ll -o -

; RUN: rllc-tool explain %{arguments} | FileCheck %s
; CHECK:      Tried:
; CHECK-NEXT: {{^ +}}cost {{[0-9]+}}, {{[0-9]+}} waves, {{[1-9][0-9]*}} spills, 0 AGPR copies as usual
; CHECK:      kept cost {{[0-9]+}}, {{[0-9]+}} waves, 0 spills, 0 AGPR copies {{.*}}with recompute

; RUN: rllc-tool bisect -- %S/Inputs/lacks 'ScratchSize: 0' rllc %{arguments} | FileCheck --check-prefix=BISECT %s
; BISECT:      passes with --rllc-tune=off. These kernels were compiled another way:
; BISECT-NEXT: k: {{.*}}with recompute
