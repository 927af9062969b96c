target triple = "amdgcn-amd-amdhsa"
@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]

define amdgpu_kernel void @a(i32 addrspace(1)* %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr [2 x i32], [2 x i32] addrspace(4)* @table, i32 0, i32 %i
  %value = load i32, i32 addrspace(4)* %at
  store volatile i32 %value, i32 addrspace(1)* %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define amdgpu_kernel void @b(float addrspace(1)* %out, <8 x float> %row, i8 %index) #0 {
  %element = extractelement <8 x float> %row, i8 %index
  %negated = fsub float 0.0, %element
  call void asm sideeffect "s_nop 0", ""()
  store float %negated, float addrspace(1)* %out, !nontemporal !0
  ret void
}

attributes #0 = { nounwind }
!0 = !{i32 1}
