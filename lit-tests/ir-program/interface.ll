; RUN: rllc-ir --llvm-version | FileCheck --check-prefix=VERSION %s
; VERSION: {{^22$}}

; Nothing is written unless something changed.
; RUN: rllc-ir --passes=ir-waterfall < %s > %t.none 2>&1
; RUN: not test -s %t.none

; Bitcode out, and bitcode in. Omitted alignments are the target's, as in llc.
; RUN: rllc-ir --name=dir/input.ll --passes=ir-constant-index < %s > %t.bc 2> %t.log
; RUN: FileCheck --check-prefix=LOG %s < %t.log
; RUN: rllc-ir -S --waterfall-in=caller < %t.bc | FileCheck %s
; LOG: ir-constant-index odd\tname\n removed
; CHECK: source_filename = "dir/input.ll"
; CHECK: load i64, ptr %cell, align 8
; CHECK: extractelement <4 x i64> %row, i32 1
; CHECK: waterfall:

; RUN: not rllc-ir --passes=nope < %s 2>&1 | FileCheck --check-prefix=PASS %s
; PASS: invalid value 'nope'
; RUN: not rllc-ir --waterfall-in=consume < %s 2>&1 | FileCheck --check-prefix=FUNCTION %s
; FUNCTION: error: --waterfall-in: the module defines no function 'consume'
; RUN: not rllc-ir --require-llvm=14 < %s 2>&1 | FileCheck --check-prefix=RELEASE %s
; RELEASE: error: LLVM 14 is required, but this program uses LLVM 22
; RUN: printf '\nnonsense' | not rllc-ir --name=bad.ll 2>&1 | FileCheck --check-prefix=SYNTAX %s
; SYNTAX: bad.ll:2:1: error: expected top-level entity
; RUN: head -c 100 %t.bc | not rllc-ir --name=cut.bc 2>&1 | FileCheck --check-prefix=CUT %s
; CUT: rllc-ir: error: cut.bc: error:
; RUN: echo 'define i32 @f() { %%x = add i32 %%x, 1 ret i32 %%x }' | not rllc-ir 2>&1 | FileCheck --check-prefix=INVALID %s
; INVALID: <stdin>: invalid module: Only PHI nodes may reference their own value

declare void @consume(i32 inreg)

define i64 @"odd\09name\0A"(<4 x i64> %row, ptr %cell) {
  %old = load i64, ptr %cell
  %index = call i32 @llvm.amdgcn.readfirstlane(i32 1)
  %picked = extractelement <4 x i64> %row, i32 %index
  ret i64 %picked
}

define void @caller(i32 %x) {
  call void @consume(i32 inreg %x)
  ret void
}
