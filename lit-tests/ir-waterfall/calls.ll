; RUN: rllc-ir -S --waterfall-in=one --waterfall-in=in_loop --waterfall-in=left_alone < %s 2> %t.log \
; RUN:   | FileCheck --implicit-check-not=llvm.experimental %s
; RUN: FileCheck --check-prefix=LOG --implicit-check-not=ir-waterfall %s < %t.log

declare amdgpu_gfx float @scale(i32 inreg, i32 inreg, float)
declare amdgpu_gfx void @consume(i32 inreg)
declare amdgpu_gfx void @vote(i32 inreg) convergent
declare amdgpu_gfx void @plain(i32)

; LOG: ir-waterfall one looped over 1 scalar operand(s) of a call
; CHECK-LABEL: @one(
; CHECK:      waterfall:
; CHECK-NEXT:   [[OWN:%.*]] = freeze i32 %x
; CHECK-NEXT:   [[FIRST:%.*]] = call i32 @llvm.amdgcn.readfirstlane.i32(i32 [[OWN]])
; CHECK-NEXT:   [[XOR:%.*]] = xor i32 [[FIRST]], [[OWN]]
; CHECK-NEXT:   [[DIFFERS:%.*]] = call i32 asm sideeffect "", "=v,0"(i32 [[XOR]])
; CHECK-NEXT:   [[SAME:%.*]] = icmp eq i32 [[DIFFERS]], 0
; CHECK-NEXT:   br i1 [[SAME]], label %waterfall.call, label %waterfall.latch
; CHECK:      waterfall.call:
; CHECK-NEXT:   %result = call nnan amdgpu_gfx float @scale(i32 inreg [[FIRST]], i32 inreg %next, float %y), !note
; CHECK:      waterfall.latch:
; CHECK-NEXT:   [[MERGED:%.*]] = phi float [ %result, %waterfall.call ], [ poison, %waterfall ]
; CHECK:        br i1 {{.*}}, label %[[REST:.*]], label %waterfall
; CHECK:      [[REST]]:
; CHECK-NEXT:   ret float [[MERGED]]
define amdgpu_gfx float @one(i32 %x, i32 inreg %uniform, float %y) {
  %next = add i32 %uniform, 1
  %result = call nnan amdgpu_gfx float @scale(i32 inreg %x, i32 inreg %next, float %y), !note !{}
  ret float %result
}

; The second call has inreg only on its callee.
; LOG-COUNT-2: ir-waterfall in_loop
; CHECK-LABEL: @in_loop(
; CHECK: %i = phi i32 [ %x, %entry ], [ %next, %[[LAST:.*]] ]
; CHECK-COUNT-2: readfirstlane
; CHECK: [[LAST]]:
; CHECK-NEXT: %next = add
define amdgpu_gfx void @in_loop(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  call amdgpu_gfx void @consume(i32 inreg %i)
  call amdgpu_gfx void @consume(i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @left_alone(
; CHECK-NOT: readfirstlane
define amdgpu_gfx void @left_alone(i32 %x) {
  call amdgpu_gfx void @vote(i32 inreg %x)
  call amdgpu_gfx void @consume(i32 inreg %x) convergent
  call amdgpu_gfx void @consume(i32 inreg 7)
  call amdgpu_gfx void @plain(i32 %x)
  ret void
}

; CHECK-LABEL: @not_named(
; CHECK-NEXT: call amdgpu_gfx void @consume(i32 inreg %x)
define amdgpu_gfx void @not_named(i32 %x) {
  call amdgpu_gfx void @consume(i32 inreg %x)
  ret void
}
