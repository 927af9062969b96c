; Nothing is rewritten here, so the reasons come from the passes' screens.
; RUN: rllc-tool explain -mcpu=gfx908 %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: Function literal
; CHECK:         Declined:
; CHECK-NEXT:      kimm-operands V_FMA{{.*}}: this processor has no form of the multiply-add that holds a literal{{$}}
define float @literal(float %x, float %y) {
  %sum = call float @llvm.fma.f32(float %x, float 10.0, float %y)
  ret float %sum
}

; CHECK-LABEL: Function saved
; CHECK:         Declined:
; CHECK-NEXT:      agpr-remat {{COPY|INLINEASM}}: an AGPR operand is saved across a call or inline asm: it is no constant
define void @saved() {
  %value = call i32 asm sideeffect "; make $0", "=a"()
  call void asm sideeffect "", "~{a0}"()
  call void asm sideeffect "; use $0", "a"(i32 %value)
  ret void
}

declare float @llvm.fma.f32(float, float, float)
