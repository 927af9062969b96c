; RUN: rllc-ir -S --passes=ir-hidden-select < %s 2> %t.log | FileCheck %s
; RUN: FileCheck --check-prefix=LOG --implicit-check-not=ir-hidden-select %s < %t.log

; LOG: ir-hidden-select flipped_byte exposed a signed select of 8 bits
; CHECK-LABEL: @flipped_byte(
; CHECK: [[BYTE:%.*]] = trunc i32 %field to i8
; CHECK: [[WIDE:%.*]] = sext i8 [[BYTE]] to i32
; CHECK: ret i32 [[WIDE]]
define i32 @flipped_byte(i8 %x) {
  %field = zext i8 %x to i32
  %flipped = xor i32 128, %field
  %result = sub nsw i32 %flipped, 128
  ret i32 %result
}

; LOG: ir-hidden-select flipped_word exposed a signed select of 16 bits
; CHECK-LABEL: @flipped_word(
; CHECK: trunc i32 %field to i16
define i32 @flipped_word(i32 %x) {
  %field = lshr i32 %x, 16
  %flipped = xor i32 %field, 32768
  %result = add i32 %flipped, -32768
  ret i32 %result
}

; LOG: ir-hidden-select narrow_shift
; CHECK-LABEL: @narrow_shift(
; CHECK: [[DWORD:%.*]] = zext i16 %x to i32
; CHECK: [[MOVED:%.*]] = lshr i32 [[DWORD]], 8
; CHECK: trunc i32 [[MOVED]] to i8
define i32 @narrow_shift(i16 %x) {
  %shifted = ashr i16 %x, 8
  %result = sext i16 %shifted to i32
  ret i32 %result
}

; LOG: ir-hidden-select wide_shifts
; CHECK-LABEL: @wide_shifts(
; CHECK: [[HIGH:%.*]] = lshr i64 %x, 32
; CHECK: [[DWORD:%.*]] = trunc i64 [[HIGH]] to i32
; CHECK: lshr i32 [[DWORD]], 8
; CHECK: sext i8 {{.*}} to i64
define i64 @wide_shifts(i64 %x) {
  %raised = shl i64 %x, 16
  %result = ashr i64 %raised, 56
  ret i64 %result
}

; The log shows that nothing below is touched.
define void @near_misses(i32 %x, i16 %short, i64 %long) {
  %nine_bits = and i32 %x, 511
  %a = xor i32 %nine_bits, 128
  %too_wide = sub i32 %a, 128
  %byte = and i32 %x, 255
  %b = xor i32 %byte, 64
  %other_bit = sub i32 %b, 128
  %c = xor i32 %byte, 128
  %reversed = sub i32 128, %c
  %d = xor i32 %byte, 128
  %added = add i32 %d, 128
  %e = ashr i16 %short, 8
  %unsigned = zext i16 %e to i32
  %f = ashr i16 %short, 7
  %other_shift = sext i16 %f to i32
  %g = shl i64 %long, 12
  %unaligned = ashr i64 %g, 56
  %h = shl i64 %long, 60
  %moved_up = ashr i64 %h, 56
  ret void
}
