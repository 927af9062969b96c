; Each lane must get the result for its own arguments, of which a wave has up to twelve combinations.
; RUN: rllc-ir --waterfall-in=k < %s > %t.bc
; RUN: env REWRITTEN=%t.bc %check-kernel --command=%S/../ir-program/Inputs/compile-rewritten --mcpu gfx1100 %s
; RUN: env REWRITTEN=%t.bc %check-kernel --command=%S/../ir-program/Inputs/compile-rewritten --mcpu gfx1201 %s -O3

define internal i32 @mix(i32 inreg %a, i64 inreg %b, i32 %c) noinline {
  %hi = lshr i64 %b, 32
  %h = trunc i64 %hi to i32
  %l = trunc i64 %b to i32
  %p = mul i32 %a, 77
  %q = xor i32 %p, %h
  %r = add i32 %q, %l
  %s = sub i32 %r, %c
  ret i32 %s
}

define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr i64, ptr addrspace(1) %in, i32 %lane
  %long = load i64, ptr addrspace(1) %src
  %few = and i64 %long, u0x300000001
  %third = urem i32 %lane, 3
  %r = call i32 @mix(i32 inreg %third, i64 inreg %few, i32 %lane)
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %r, ptr addrspace(1) %dst
  ret void
}
