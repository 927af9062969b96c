; RUN: rllc-ir -S --passes=ir-odd-width --mcpu=gfx1030 < %s 2> %t.log | FileCheck %s
; RUN: FileCheck --check-prefix=LOG --implicit-check-not=ir-odd-width %s < %t.log
; RUN: rllc-ir --passes=ir-odd-width < %s > %t.unknown-processor
; RUN: not test -s %t.unknown-processor

; LOG: ir-odd-width five padded a vector of 5 to 8 for an indexed write
; CHECK-LABEL: @five(
; CHECK: [[BOUNDED:%.*]] = and i32 {{.*}}, 7
; CHECK: [[WIDE:%.*]] = shufflevector <5 x float> %row, {{.*}} i32 4, i32 poison, i32 poison, i32 poison>
; CHECK: [[NEW:%.*]] = insertelement <8 x float> [[WIDE]], float %x, i32 [[BOUNDED]]
; CHECK: [[CUT:%.*]] = shufflevector <8 x float> [[NEW]], {{.*}} <i32 0, i32 1, i32 2, i32 3, i32 4>
; CHECK: ret <5 x float> [[CUT]]
define <5 x float> @five(<5 x float> %row, float %x, i8 inreg %i) {
  %new = insertelement <5 x float> %row, float %x, i8 %i
  ret <5 x float> %new
}

; The log shows that nothing below is touched.

define <5 x i32> @divergent_index(<5 x i32> %row, i32 %i) {
  %new = insertelement <5 x i32> %row, i32 1, i32 %i
  ret <5 x i32> %new
}

define <5 x i32> @constant_index(<5 x i32> %row) {
  %new = insertelement <5 x i32> %row, i32 1, i32 2
  ret <5 x i32> %new
}

define <5 x i32> @uniform_vector(<5 x i32> inreg %row, i32 inreg %i) {
  %new = insertelement <5 x i32> %row, i32 1, i32 %i
  ret <5 x i32> %new
}

define <3 x i32> @too_short(<3 x i32> %row, i32 inreg %i) {
  %new = insertelement <3 x i32> %row, i32 1, i32 %i
  ret <3 x i32> %new
}

define <5 x i16> @narrow_elements(<5 x i16> %row, i32 inreg %i) {
  %new = insertelement <5 x i16> %row, i16 1, i32 %i
  ret <5 x i16> %new
}

define i32 @one_element_read_back(<5 x i32> %row, i32 inreg %i, i32 inreg %j) {
  %once = insertelement <5 x i32> %row, i32 1, i32 %i
  %twice = insertelement <5 x i32> %once, i32 2, i32 %j
  %element = extractelement <5 x i32> %twice, i32 3
  ret i32 %element
}

define <5 x i32> @no_movrel(<5 x i32> %row, i32 inreg %i) "target-cpu"="gfx90a" {
  %new = insertelement <5 x i32> %row, i32 1, i32 %i
  ret <5 x i32> %new
}
