; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; SINCE: 15
; This processor needs its user SGPRs padded, which moves the workgroup id.

define amdgpu_kernel void @k(i32 addrspace(1)* %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  store i32 %group, i32 addrspace(1)* %out
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
