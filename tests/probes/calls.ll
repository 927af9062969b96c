; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; HAS-CALLS
; Direct, external and indirect calls: stack size and the inputs passed on.

declare i32 @elsewhere(i32)

define hidden i32 @local(i32 %x) noinline {
  %slot = alloca [12 x i32], addrspace(5)
  %p = getelementptr [12 x i32], [12 x i32] addrspace(5)* %slot, i32 0, i32 %x
  store volatile i32 %x, i32 addrspace(5)* %p
  %y = load volatile i32, i32 addrspace(5)* %p
  ret i32 %y
}

define amdgpu_kernel void @direct(i32 addrspace(1)* %out, i32 %x) {
  %y = call i32 @local(i32 %x)
  store i32 %y, i32 addrspace(1)* %out
  ret void
}

define amdgpu_kernel void @unknown(i32 addrspace(1)* %out, i32 (i32)* %f) {
  %x = call i32 @elsewhere(i32 3)
  %y = call i32 %f(i32 %x)
  store i32 %y, i32 addrspace(1)* %out
  ret void
}
