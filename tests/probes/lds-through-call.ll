; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; HAS-CALLS
; LDS that a called function uses, for two kernels.

@shared = internal addrspace(3) global [8 x i32] undef, align 4
@own = internal addrspace(3) global [16 x i32] undef, align 4

define internal void @touch(i32 %i) noinline {
  %p = getelementptr [8 x i32], [8 x i32] addrspace(3)* @shared, i32 0, i32 %i
  store volatile i32 %i, i32 addrspace(3)* %p
  ret void
}

define amdgpu_kernel void @first(i32 %i) {
  call void @touch(i32 %i)
  ret void
}

define amdgpu_kernel void @second(i32 %i) {
  %p = getelementptr [16 x i32], [16 x i32] addrspace(3)* @own, i32 0, i32 %i
  store volatile i32 7, i32 addrspace(3)* %p
  call void @touch(i32 %i)
  ret void
}
