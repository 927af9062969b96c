target triple = "amdgcn-amd-amdhsa"

; rllc saves the shift.
define i32 @"</script><img src=x>{{style}}&amp;"(i32 %x) {
  %high = lshr i32 %x, 16
  %flipped = xor i32 %high, 7
  ret i32 %flipped
}

; rllc's repair takes more instructions than llc's wrong code.
define i32 @high_byte(i16 %x, i32 %y) {
  %shifted = ashr i16 %x, 8
  %wide = zext i16 %shifted to i32
  %sum = add i32 %wide, %y
  ret i32 %sum
}
