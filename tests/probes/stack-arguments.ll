; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; An argument on the stack that is more aligned than the frame.

define i32 @last(<32 x i32> %in.registers) {
  %element = extractelement <32 x i32> %in.registers, i32 31
  ret i32 %element
}
