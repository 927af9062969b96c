; An undefined vector is not filled before an indexed write. One of zeros, which LLVM 14 selects alike, is.
; RUN: rllc -mtriple=amdgcn -mcpu=gfx803 -verify-machineinstrs < %s | FileCheck %s
; RUN: rllc -mtriple=amdgcn -mcpu=gfx900 -verify-machineinstrs < %s | FileCheck %s

; CHECK-LABEL: uniform_index:
; CHECK-NOT: v_mov_b32_e32 v{{[0-9]+}}, 0
; CHECK: ; use
define amdgpu_ps void @uniform_index(i32 inreg %at, i32 %x) {
  %v = insertelement <32 x i32> undef, i32 %x, i32 %at
  call void asm sideeffect "; use $0", "v"(<32 x i32> %v)
  ret void
}

; CHECK-LABEL: zeros:
; CHECK: v_mov_b32_e32 v{{[0-9]+}}, 0
; CHECK: ; use
define amdgpu_ps void @zeros(i32 inreg %at, i32 %x) {
  %v = insertelement <16 x i32> zeroinitializer, i32 %x, i32 %at
  call void asm sideeffect "; use $0", "v"(<16 x i32> %v)
  ret void
}

; CHECK-LABEL: both:
; CHECK: v_mov_b32_e32 v{{[0-9]+}}, 0
; CHECK: ; use
define amdgpu_ps void @both(i32 inreg %at, i32 %x) {
  %unused = insertelement <16 x i32> undef, i32 %x, i32 %at
  %v = insertelement <16 x i32> zeroinitializer, i32 %x, i32 %at
  call void asm sideeffect "; use $0", "v"(<16 x i32> %v)
  ret void
}
