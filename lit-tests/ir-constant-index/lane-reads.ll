; RUN: rllc-ir -S --passes=ir-constant-index < %s 2> %t.log | FileCheck %s
; RUN: FileCheck --check-prefix=LOG --implicit-check-not=ir-constant-index %s < %t.log

; LOG: ir-constant-index read removed a lane read of a constant from a vector index
; CHECK-LABEL: @read(
; CHECK-NEXT: extractelement <16 x i32> %row, i32 5
define i32 @read(<16 x i32> %row) {
  %index = call i32 @llvm.amdgcn.readfirstlane(i32 5)
  %picked = extractelement <16 x i32> %row, i32 %index
  ret i32 %picked
}

; LOG-COUNT-2: ir-constant-index write_through_arithmetic
; CHECK-LABEL: @write_through_arithmetic(
; CHECK-NEXT: %sum = add nuw i32 5, 2
; CHECK-NEXT: %narrow = trunc i32 %sum to i4
; CHECK-NEXT: insertelement <16 x i32> %row, i32 %lane, i4 %narrow
define <16 x i32> @write_through_arithmetic(<16 x i32> %row, i32 %lane) {
  %first = call i32 @llvm.amdgcn.readlane(i32 5, i32 %lane)
  %sum = add nuw i32 %first, 2
  %second = call i32 @llvm.amdgcn.readfirstlane(i32 %sum)
  %narrow = trunc i32 %second to i4
  %updated = insertelement <16 x i32> %row, i32 %lane, i4 %narrow
  ret <16 x i32> %updated
}

; CHECK-LABEL: @not_a_constant(
; CHECK: call i32 @llvm.amdgcn.readfirstlane
define i32 @not_a_constant(<16 x i32> %row, i32 %position) {
  %sum = add i32 %position, 2
  %index = call i32 @llvm.amdgcn.readfirstlane(i32 %sum)
  %picked = extractelement <16 x i32> %row, i32 %index
  ret i32 %picked
}

; CHECK-LABEL: @not_an_index(
; CHECK-NEXT: call i32 @llvm.amdgcn.readfirstlane
define <16 x i32> @not_an_index(<16 x i32> %row, i32 %index) {
  %element = call i32 @llvm.amdgcn.readfirstlane(i32 5)
  %updated = insertelement <16 x i32> %row, i32 %element, i32 %index
  ret <16 x i32> %updated
}
