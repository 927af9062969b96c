; RUN: rm -rf %t && mkdir -p %t/in/deep %t/empty
; RUN: cp %S/Inputs/changed.ll %t/in/deep/changed.gfx900.ll
; RUN: llvm-as %S/Inputs/unchanged.ll -o %t/in/unchanged.gfx1030.bc
; RUN: cp %s %t/in/ignored.txt

; RUN: rllc-tool diff %t/in | FileCheck %s
; CHECK:      2 modules, 1 identical; 3 functions, 2 changed
; CHECK:      llc rllc change helped hurt
; CHECK-NEXT: instructions {{10 10|11 11}} - 1 1{{$}}

; RUN: rllc-tool diff --json --jobs 1 %t/in > %t/one.json
; RUN: rllc-tool diff --json --jobs 4 %t/in | diff - %t/one.json
; RUN: FileCheck --check-prefix=JSON %s < %t/one.json
; JSON:      "key": "instructions",
; JSON:      "helped": 1,
; JSON-NEXT: "hurt": 1
; JSON:      "name": "</script><img src=x>{{[{][{]style[}][}]}}&amp;",
; JSON:      "instructions": 4,
; JSON:      "instructions": 3,
; JSON:      "sdwa-scalars":

; -mcpu overrides the name, and rllc's flags do not reach llc.
; RUN: rllc-tool diff %t/in -- -mcpu=gfx1010 --rllc-passes none | FileCheck --check-prefix=SAME %s
; RUN: rllc-tool diff %t/in/deep -- -mcpu=hawaii | FileCheck --check-prefix=OTHER %s
; SAME: 2 modules, 2 identical
; OTHER: 1 module, 1 identical

; RUN: echo nonsense > %t/bad.ll
; RUN: not rllc-tool diff %t/bad.ll %t/in | FileCheck --check-prefix=BAD %s
; BAD: 3 modules, 1 identical; 3 functions
; BAD: bad.ll: rllc failed (exit status: 1): {{.*}}expected top-level entity

; RUN: not rllc-tool diff %t/empty 2>&1 | FileCheck --check-prefix=EMPTY %s
; EMPTY: empty is no module and holds no .ll or .bc file
