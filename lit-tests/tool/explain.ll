; RUN: rm -f %t.o
; RUN: rllc-tool explain -mcpu=gfx900 -filetype=obj %s -o %t.o | FileCheck %s
; RUN: not ls %t.o
; RUN: rllc-tool explain -mcpu=gfx900 -amdgpu-sdwa-peephole=0 --rllc-passes=all %s | FileCheck --check-prefix=SOLE %s
; RUN: rllc-tool explain --rllc-disable sdwa-guard -mcpu=gfx900 < %s | FileCheck --check-prefix=DISABLED %s
; RUN: not rllc-tool explain -mcpu=gfx900 %t.missing 2>&1 | FileCheck --check-prefix=MISSING %s

; An ordinary report has none of it.
; RUN: rllc -mcpu=gfx900 --rllc-report=%t.json %s -o %t.s
; RUN: FileCheck --check-prefix=PLAIN --implicit-check-not=source --implicit-check-not=declined %s < %t.json
; RUN: rllc -mcpu=gfx900 --rllc-explain %s -o - | diff - %t.s

; CHECK: LLVM {{[0-9]+}}, rewritten
; DISABLED: Function repaired
; DISABLED-NOT: sdwa-guard
; MISSING: rllc-tool: error: rllc failed (exit status: 1): {{.*}}No such file
; PLAIN: sdwa-guard

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: Function repaired
; CHECK-NEXT:    {{[0-9]+}} instructions, 2 VGPRs
; CHECK-NEXT:    Repaired:
; CHECK-NEXT:      a, "b".cl:{{1[12]}} sdwa-guard kept a select out of
define i32 @repaired(i16 %x, i32 %y) !dbg !4 {
  %shifted = ashr i16 %x, 8, !dbg !DILocation(line: 11, scope: !4)
  %wide = zext i16 %shifted to i32, !dbg !DILocation(line: 11, scope: !4)
  %sum = add i32 %wide, %y, !dbg !DILocation(line: 12, scope: !4)
  ret i32 %sum
}

; CHECK-LABEL: Function declined
; CHECK:         Declined:
; SOLE:            a, "b".cl:21 sdwa-scalars V_LSHRREV_B32{{.*}}: a scalar operand would need a move of its own
; CHECK-NEXT:      a, "b".cl:23 sdwa-scalars V_LSHRREV_B32{{.*}}: an instruction that reads the byte or word has no SDWA form
define <2 x i32> @declined(i32 %x, i32 %y, i32 %z) !dbg !5 {
  %high = lshr i32 %x, 16, !dbg !DILocation(line: 21, scope: !5)
  %flipped = xor i32 %high, 4660, !dbg !DILocation(line: 22, scope: !5)
  %other = lshr i32 %y, 16, !dbg !DILocation(line: 23, scope: !5)
  %product = mul i32 %other, %z, !dbg !DILocation(line: 24, scope: !5)
  %first = insertelement <2 x i32> undef, i32 %flipped, i32 0
  %both = insertelement <2 x i32> %first, i32 %product, i32 1
  ret <2 x i32> %both
}

; CHECK-LABEL: Function bell\u{7}
define void @"bell\07"() {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a, \22b\22.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "file: !2, x", file: !1, line: 10, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "declined", file: !1, line: 20, type: !3, spFlags: DISPFlagDefinition, unit: !0)
