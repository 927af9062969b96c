; Operands of every shape. -O3 adds GVN, which must not undo the loop.
; RUN: not llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 %s -o /dev/null 2>&1 | FileCheck --check-prefix=STOCK %s
; RUN: rllc-ir --waterfall-in=word --waterfall-in=shapes < %s > %t.bc
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -verify-machineinstrs < %t.bc | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -O3 < %t.bc | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -O0 < %t.bc -o /dev/null

; STOCK: illegal VGPR to SGPR copy

declare hidden amdgpu_gfx void @consume(i32 inreg)
declare hidden amdgpu_gfx void @consume_all(half inreg, <3 x i16> inreg, ptr addrspace(1) inreg,
                                            <2 x ptr addrspace(3)> inreg, { i8, [2 x float] } inreg)

; CHECK-LABEL: word:
; CHECK: Loop Header
; CHECK: v_readfirstlane_b32
; CHECK: {{s_and_saveexec|v_cmpx_eq}}
; CHECK: s_swappc_b64
define amdgpu_gfx void @word(i32 %x) {
  call amdgpu_gfx void @consume(i32 inreg %x)
  ret void
}

; CHECK-LABEL: shapes:
; CHECK: Loop Header
; CHECK-COUNT-10: v_readfirstlane_b32
; CHECK: s_swappc_b64
define amdgpu_gfx void @shapes(half %a, <3 x i16> %b, ptr addrspace(1) %c, <2 x ptr addrspace(3)> %d,
                               { i8, [2 x float] } %e) {
  call amdgpu_gfx void @consume_all(half inreg %a, <3 x i16> inreg %b, ptr addrspace(1) inreg %c,
                                    <2 x ptr addrspace(3)> inreg %d, { i8, [2 x float] } inreg %e)
  ret void
}
