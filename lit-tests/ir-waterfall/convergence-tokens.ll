; RUN: not rllc-ir --waterfall-in=f < %s 2>&1 | FileCheck %s
; CHECK: rllc-ir: error: in 'f': cannot build a waterfall loop in a function with convergence control tokens

declare void @consume(i32 inreg)

define void @f(i32 %x) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  call void @consume(i32 inreg %x)
  ret void
}
