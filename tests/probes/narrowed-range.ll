; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; A load that is narrowed, and so gets range metadata that the module does not have.

define i64 @shift(i64 %x, i64* %pointer) {
  %amount = load i64, i64* %pointer, !range !{i64 40, i64 50}
  %shifted = shl i64 %x, %amount
  ret i64 %shifted
}
