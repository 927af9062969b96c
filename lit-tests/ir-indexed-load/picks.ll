; RUN: rllc-ir -S --passes=ir-indexed-load < %s 2> %t.log | FileCheck %s
; RUN: FileCheck --check-prefix=LOG --implicit-check-not=ir-indexed-load %s < %t.log

; LOG: ir-indexed-load scalar loaded 2 elements instead of a vector of 8
; CHECK-LABEL: @scalar(
; CHECK-NOT: <8 x i64>
; CHECK: [[BOUNDED:%.*]] = and i32 {{.*}}, 7
; CHECK: [[OFFSET:%.*]] = mul i32 [[BOUNDED]], 8
; CHECK: [[ADDRESS:%.*]] = getelementptr inbounds i8, ptr addrspace(4) %p, i32 [[OFFSET]]
; CHECK: load i64, ptr addrspace(4) [[ADDRESS]], align 4, !invariant.load
; CHECK: zext i2 %j to i32
; CHECK: load i64
define i64 @scalar(ptr addrspace(4) inreg %p, i64 inreg %i, i2 inreg %j) {
  %table = load <8 x i64>, ptr addrspace(4) %p, align 4, !invariant.load !{}
  %a = extractelement <8 x i64> %table, i64 %i
  %b = extractelement <8 x i64> %table, i2 %j
  %sum = add i64 %a, %b
  ret i64 %sum
}

; LOG: ir-indexed-load divergent_odd_length
; CHECK-LABEL: @divergent_odd_length(
; CHECK: @llvm.umin.i32(i32 {{.*}}, i32 11)
; CHECK: load float, ptr addrspace(3) {{.*}}, align 4
define float @divergent_odd_length(ptr addrspace(3) %p, i32 %i, i32 %j) {
  %table = load <12 x float>, ptr addrspace(3) %p
  %a = extractelement <12 x float> %table, i32 %i
  %b = extractelement <12 x float> %table, i32 %j
  %sum = fadd float %a, %b
  ret float %sum
}

; The log shows that nothing below is touched.

define void @store_between(ptr addrspace(1) %p, i32 %i, i32 %j) {
  %table = load <8 x i32>, ptr addrspace(1) %p
  %a = extractelement <8 x i32> %table, i32 %i
  store i32 0, ptr addrspace(1) %p
  %b = extractelement <8 x i32> %table, i32 %j
  ret void
}

define void @other_block(ptr addrspace(1) %p, i32 %i, i32 %j) {
  %table = load <8 x i32>, ptr addrspace(1) %p
  br label %later
later:
  %a = extractelement <8 x i32> %table, i32 %i
  %b = extractelement <8 x i32> %table, i32 %j
  ret void
}

define void @unsuitable_loads(ptr addrspace(1) %p, ptr addrspace(5) %private, i32 %i, i32 %j) {
  %volatile = load volatile <8 x i32>, ptr addrspace(1) %p
  %a = extractelement <8 x i32> %volatile, i32 %i
  %b = extractelement <8 x i32> %volatile, i32 %j
  %stack = load <8 x i32>, ptr addrspace(5) %private
  %c = extractelement <8 x i32> %stack, i32 %i
  %d = extractelement <8 x i32> %stack, i32 %j
  %bits = load <8 x i1>, ptr addrspace(1) %p
  %e = extractelement <8 x i1> %bits, i32 %i
  %f = extractelement <8 x i1> %bits, i32 %j
  %short = load <4 x i32>, ptr addrspace(1) %p
  %g = extractelement <4 x i32> %short, i32 %i
  %h = extractelement <4 x i32> %short, i32 %j
  ret void
}

define <8 x i32> @unsuitable_picks(ptr addrspace(1) %p, i32 %i, i32 inreg %u, i32 inreg %v) {
  %chased = load <8 x i32>, ptr addrspace(1) %p
  %a = extractelement <8 x i32> %chased, i32 %i
  %b = extractelement <8 x i32> %chased, i32 %a
  %in_vgprs = load <8 x i32>, ptr addrspace(1) %p
  %c = extractelement <8 x i32> %in_vgprs, i32 %u
  %d = extractelement <8 x i32> %in_vgprs, i32 %v
  %needed_whole = load <8 x i32>, ptr addrspace(1) %p
  %e = extractelement <8 x i32> %needed_whole, i32 %i
  ret <8 x i32> %needed_whole
}

define void @not_optimized(ptr addrspace(1) %p, i32 %i, i32 %j) noinline optnone {
  %table = load <8 x i32>, ptr addrspace(1) %p
  %a = extractelement <8 x i32> %table, i32 %i
  %b = extractelement <8 x i32> %table, i32 %j
  ret void
}
