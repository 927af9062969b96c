; A divergent value where an SGPR is required is an error, unless its user can be repeated.
; RUN: sed 's/^;EFFECT//' %s | not rllc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 2>&1 | FileCheck -DWHY='side effects' %s
; RUN: sed 's/^;SCALAR//' %s | not rllc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 2>&1 | FileCheck -DWHY='scalar result' %s
; RUN: sed 's/^;CONVERGENT//' %s | not rllc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 2>&1 | FileCheck -DWHY=convergent %s
; RUN: sed 's/^;PLAIN//' %s | rllc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 | FileCheck --check-prefix=LOOP %s

; CHECK: error: {{.*}}in function per_lane: {{.*}} is divergent {{.*}}[[WHY]]
; LOOP: s_swappc_b64
; LOOP: s_cbranch_execnz

declare hidden amdgpu_gfx void @consume(i32 inreg)

define amdgpu_gfx i32 @per_lane(i32 %x) {
;EFFECT call void asm sideeffect "s_sendmsg $0", "s"(i32 %x)
;SCALAR %y = call i32 asm "s_not_b32 $0, $1", "=s,s"(i32 %x)
;SCALAR store volatile i32 %y, i32 addrspace(3)* null
;CONVERGENT call amdgpu_gfx void @consume(i32 inreg %x) convergent
;PLAIN call amdgpu_gfx void @consume(i32 inreg %x)
  ret i32 %x
}
