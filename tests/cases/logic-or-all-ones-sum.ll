; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 14+
; SEEN-ON: 14-15
; SEEN: the -1 is a sum that only selection works out, and si-fold-operands then keeps the other operand.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, i32 addrspace(1)* noalias %in, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  %from = getelementptr i32, i32 addrspace(1)* %in, i32 %lane
  %word = load i32, i32 addrspace(1)* %from
  %high = shl i32 %word, 16
  %low = and i32 %high, 255
  %ones = add i32 %low, -1
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, i32 addrspace(1)* %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %lane
  br i1 %more, label %loop, label %done

done:
  %result = or i32 %word, %ones
  store i32 %result, i32 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
