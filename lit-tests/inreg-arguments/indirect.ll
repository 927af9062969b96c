; A function that a pointer can reach takes its arguments from s16 on, whatever it does without. A private one need not.
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs < %s | FileCheck %s
; REQUIRES: llvm-18-or-newer

; CHECK-LABEL: exposed:
; CHECK: ; use s16
define void @exposed(i32 inreg %x) #0 {
  call void asm sideeffect "; use $0", "s"(i32 %x)
  ret void
}

; CHECK-LABEL: hidden_away:
; CHECK: ; use s4
define internal void @hidden_away(i32 inreg %x) #0 {
  call void asm sideeffect "; use $0", "s"(i32 %x)
  ret void
}

; CHECK-LABEL: through_pointer:
; CHECK: s_movk_i32 s16, 0x4d2
; CHECK: s_swappc_b64
; CHECK: s_movk_i32 s4, 0x162e
; CHECK: s_swappc_b64
define amdgpu_kernel void @through_pointer(void (i32)* %pointer) {
  call void %pointer(i32 inreg 1234)
  call void @hidden_away(i32 inreg 5678)
  ret void
}

attributes #0 = { noinline "amdgpu-no-dispatch-ptr" }
