; Debug records stay on their side of the call, and the loop takes the call's location.
; RUN: rllc-ir -S --waterfall-in=f < %s | FileCheck %s

; CHECK:      #dbg_value(i32 %x,
; CHECK-NEXT: %sum = add nsw i32 %x, 1
; CHECK-NEXT: #dbg_value(i32 %sum,
; CHECK-NEXT: br label %waterfall, !dbg [[CALL:![0-9]+]]
; CHECK:      readfirstlane{{.*}}, !dbg [[CALL]]
; CHECK:      %result = call i32 @g({{.*}}), !dbg [[CALL]]
; CHECK:      [[MERGED:%.*]] = phi i32
; CHECK:      #dbg_value(i32 [[MERGED]],
; CHECK-NEXT: ret i32 [[MERGED]]
; CHECK:      [[CALL]] = !DILocation(line: 3,

declare i32 @g(i32 inreg)

define i32 @f(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !4, !DIExpression(), !5)
  %sum = add nsw i32 %x, 1, !dbg !5
    #dbg_value(i32 %sum, !4, !DIExpression(), !5)
  %result = call i32 @g(i32 inreg %sum), !dbg !6
    #dbg_value(i32 %result, !4, !DIExpression(), !5)
  ret i32 %result, !dbg !5
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 2, scope: !3)
!6 = !DILocation(line: 3, scope: !3)
