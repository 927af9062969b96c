; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; SINCE: 17
; Arguments that arrive in SGPRs.

define amdgpu_kernel void @k(i32 addrspace(1)* inreg %out, i32 inreg %a, i32 inreg %b, i32 %c) {
  %sum = add i32 %a, %b
  %all = mul i32 %sum, %c
  store i32 %all, i32 addrspace(1)* %out
  ret void
}
