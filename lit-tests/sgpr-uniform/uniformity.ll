; A value that all lanes agree on is read once. One that they may not is looped over.
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs < %s | FileCheck %s
; RUN: rllc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -O0 -verify-machineinstrs < %s -o /dev/null

declare i32 @llvm.amdgcn.workitem.id.x()

; CHECK-LABEL: uniform_choice:
; CHECK-NOT: s_cbranch_execnz
; CHECK: v_readfirstlane_b32 [[S:s[0-9]+]],
; CHECK-NOT: s_cbranch_execnz
; CHECK: ; use [[S]]
define amdgpu_kernel void @uniform_choice(float %a, float %b) {
  %less = fcmp olt float %a, %b
  %sum = fadd float %a, %b
  %chosen = select i1 %less, float %sum, float %b
  call void asm sideeffect "; use $0", "s"(float %chosen)
  ret void
}

; Division passes a flag through VCC.
; CHECK-LABEL: uniform_quotient:
; CHECK: v_readfirstlane_b32 [[S:s[0-9]+]],
; CHECK: ; use [[S]]
define amdgpu_kernel void @uniform_quotient(float %a, float %b) {
  %quotient = fdiv float %a, %b
  call void asm sideeffect "; use $0", "s"(float %quotient)
  ret void
}

; CHECK-LABEL: uniform_loop:
; CHECK: v_readfirstlane_b32
; CHECK: v_readfirstlane_b32
; CHECK: ; use s[
define amdgpu_kernel void @uniform_loop(double %step, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 1.0, %entry ], [ %more, %loop ]
  %more = fadd double %sum, %step
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  call void asm sideeffect "; use $0", "s"(double %more)
  ret void
}

; The values are constants, but the lanes choose between them.
; CHECK-LABEL: divergent_choice:
; CHECK: s_and_saveexec_b64
; CHECK: v_mov_b32 v{{[0-9]+}}, s{{[0-9]+}}
; CHECK: s_cbranch_execnz
define i32 @divergent_choice(i32 %x) {
  %small = icmp ult i32 %x, 9
  %chosen = select i1 %small, i32 3, i32 5
  %copy = call i32 asm "v_mov_b32 $0, $1", "=v,s"(i32 %chosen)
  ret i32 %copy
}

; CHECK-LABEL: divergent_join:
; CHECK: v_mov_b32 v{{[0-9]+}}, s{{[0-9]+}}
; CHECK: s_cbranch_execnz
define i32 @divergent_join(i32 %x, i32 addrspace(1)* %out) {
entry:
  %small = icmp ult i32 %x, 9
  br i1 %small, label %then, label %join
then:
  store volatile i32 0, i32 addrspace(1)* %out
  br label %join
join:
  %chosen = phi i32 [ 3, %entry ], [ 5, %then ]
  %copy = call i32 asm "v_mov_b32 $0, $1", "=v,s"(i32 %chosen)
  ret i32 %copy
}

; The counter is the same for all lanes in the loop, but they leave it on different trips.
; CHECK-LABEL: divergent_exit:
; CHECK: s_cbranch_execnz
; CHECK: v_mov_b32 v{{[0-9]+}}, s{{[0-9]+}}
; CHECK: s_cbranch_execnz
define i32 @divergent_exit(float %limit) {
entry:
  br label %loop
loop:
  %sum = phi float [ 1.0, %entry ], [ %more, %loop ]
  %more = fmul float %sum, 3.0
  %again = fcmp olt float %more, %limit
  br i1 %again, label %loop, label %done
done:
  %copy = call i32 asm "v_mov_b32 $0, $1", "=v,s"(float %more)
  ret i32 %copy
}
