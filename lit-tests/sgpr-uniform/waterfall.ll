; Each lane gets the result for its own arguments, of which a wave has up to twelve combinations.
; RUN: %check-kernel --mcpu gfx900 %s --rllc-disable=ir-waterfall -verify-machineinstrs
; RUN: %check-kernel --mcpu gfx1030 %s --rllc-disable=ir-waterfall -verify-machineinstrs
; RUN: %check-kernel --mcpu gfx900 %s --rllc-disable=ir-waterfall -O0

define internal i32 @mix(i32 inreg %a, i64 inreg %b, i32 %c) noinline {
  %shifted = lshr i64 %b, 32
  %high = trunc i64 %shifted to i32
  %low = trunc i64 %b to i32
  %product = mul i32 %a, 77
  %mixed = xor i32 %product, %high
  %sum = add i32 %mixed, %low
  %result = sub i32 %sum, %c
  ret i32 %result
}

; A tail call cannot be looped over, so the module is compiled again without them.
define internal i32 @forward(i32 %a, i64 %b, i32 %c) noinline {
  %result = tail call i32 @mix(i32 inreg %a, i64 inreg %b, i32 %c)
  ret i32 %result
}

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, i64 addrspace(1)* noalias %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, i64 addrspace(1)* %in, i32 %lane
  %long = load i64, i64 addrspace(1)* %from
  %few = and i64 %long, 12884901889
  %third = urem i32 %lane, 3
  %once = call i32 @mix(i32 inreg %third, i64 inreg %few, i32 %lane)
  %twice = call i32 @forward(i32 %third, i64 %few, i32 %once)
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %twice, i32 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
