; The stand-in for an inline constant must not be counted as a register, as it would be in a function with a call.
; RUN: rllc --rllc-strict -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck %s

; CHECK-LABEL: k:
; CHECK: v_xor_b32_sdwa
; CHECK: NumSgprs: {{[0-9][0-9]$}}

define internal void @consume(i32 %x) noinline {
  store volatile i32 %x, i32 addrspace(1)* null
  ret void
}

define amdgpu_kernel void @k(i32 addrspace(1)* %in) {
  %word = load volatile i32, i32 addrspace(1)* %in
  %high = lshr i32 %word, 16
  %mixed = xor i32 %high, 7
  call void @consume(i32 %mixed)
  ret void
}
