; Uses the state that MIR is known to lose: user SGPRs, preloaded arguments, dynamic LDS, VCC and a callee's registers.

@launch_sized = external addrspace(3) global [0 x i32]

define amdgpu_kernel void @kernel(ptr addrspace(1) inreg %out, float inreg %x, float %y) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %slot = getelementptr i32, ptr addrspace(3) @launch_sized, i32 %group
  %is_less = fcmp olt float %x, %y
  br i1 %is_less, label %divide, label %done

divide:
  %ratio = fdiv float %x, %y
  store volatile float %ratio, ptr addrspace(3) %slot
  store float %ratio, ptr addrspace(1) %out
  br label %done

done:
  ret void
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out) {
  call void @callee(ptr addrspace(1) %out)
  ret void
}

define internal void @callee(ptr addrspace(1) %out) noinline {
  ; A resumed caller counts VCC whether or not its callee uses it.
  call void asm sideeffect "", "~{vcc}"()
  store i32 1, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
