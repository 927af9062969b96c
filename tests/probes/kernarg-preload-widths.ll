; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; Preloaded arguments that need loads of several widths, the last of them unused.

define amdgpu_kernel void @k(i32 addrspace(1)* inreg %out, i32 inreg %a, i32 inreg %b, <2 x i32> inreg %c, i32 inreg %d) #0 {
  store i32 %a, i32 addrspace(1)* %out
  ret void
}

attributes #0 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr" }
