; RUN: rllc-ir -S --waterfall-in=repeated --waterfall-in=left_alone < %s 2> %t.log | FileCheck %s
; RUN: FileCheck --check-prefix=LOG --implicit-check-not=ir-waterfall %s < %t.log

; LOG: ir-waterfall repeated looped over 1 scalar operand(s) of an asm
; LOG: ir-waterfall repeated looped over 2 scalar operand(s) of an asm
; CHECK-LABEL: @repeated(
; CHECK: [[FIRST:%.*]] = call i32 @llvm.amdgcn.readfirstlane
; CHECK: asm "v_xor_b32 $0, $2, $1", "=v,v,s"(i32 %y, i32 [[FIRST]])
; CHECK: phi { i32, i32 }
define i32 @repeated(i32 %x, i32 %y) {
  %mixed = call i32 asm "v_xor_b32 $0, $2, $1", "=v,v,s"(i32 %y, i32 %x)
  %pair = call { i32, i32 } asm "; $0 $1 $2 $3 $4", "=&v,={v9},{s20},r,0,~{vcc}"(i32 %x, i32 %mixed, i32 %y)
  %second = extractvalue { i32, i32 } %pair, 1
  ret i32 %second
}

; CHECK-LABEL: @left_alone(
; CHECK-NOT: readfirstlane
; CHECK: ret void
define void @left_alone(i32 %x, ptr %cell) {
  %effect = call i32 asm sideeffect "; $0 $1", "=v,s"(i32 %x)
  %scalar = call i32 asm "; $0 $1", "=s,s"(i32 %x)
  %mask = call i64 asm "; $0 $1", "={vcc},s"(i32 %x)
  %mixed = call { i32, i32 } asm "; $0 $1 $2", "=v,=s,s"(i32 %x)
  %stores = call i32 asm "; $0 $1", "=v,s,~{memory}"(i32 %x)
  %votes = call i32 asm "; $0 $1", "=v,s"(i32 %x) convergent
  %vector = call i32 asm "; $0 $1", "=v,v"(i32 %x)
  call void asm "; $0 $1", "=*v,s"(ptr elementtype(i32) %cell, i32 %x)
  call void asm "; $0", "s"(i32 %x)
  ret void
}
