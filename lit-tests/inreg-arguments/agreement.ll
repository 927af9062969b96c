; Callees get what callers pass: with more arguments than SGPRs, and with special inputs that a callee does without.
; RUN: %check-kernel --mcpu gfx900 %s -verify-machineinstrs
; RUN: %check-kernel --mcpu gfx942 %s -verify-machineinstrs
; RUN: %check-kernel --mcpu gfx900 %s -O0
; REQUIRES: llvm-18-or-newer

define i32 @many(i32 %before, <16 x i32> inreg %row, i32 %after, i64 inreg %last) noinline {
  %first = extractelement <16 x i32> %row, i32 0
  %fifth = extractelement <16 x i32> %row, i32 4
  %final = extractelement <16 x i32> %row, i32 15
  %low = trunc i64 %last to i32
  %a = mul i32 %first, %before
  %b = mul i32 %fifth, %after
  %c = xor i32 %a, %b
  %d = sub i32 %c, %final
  %e = mul i32 %d, %low
  ret i32 %e
}

define i32 @frugal(<8 x i32> inreg %row) noinline "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" {
  %first = extractelement <8 x i32> %row, i32 0
  %last = extractelement <8 x i32> %row, i32 7
  %difference = sub i32 %first, %last
  ret i32 %difference
}

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, <16 x i32> addrspace(1)* noalias %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = load <16 x i32>, <16 x i32> addrspace(1)* %in
  %half = shufflevector <16 x i32> %row, <16 x i32> undef, <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>
  %odd = call i32 @frugal(<8 x i32> inreg %half)
  %result = call i32 @many(i32 %lane, <16 x i32> inreg %row, i32 %odd, i64 inreg 12345)
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %result, i32 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
