; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O0
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; APPLIES: 14+
; SEEN-ON: 18-22
; SEEN: on 18 and 19, "illegal VGPR to SGPR copy"; from 20, the callee reads another SGPR than the caller wrote.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %real = uitofp i32 %n to float
  %bits = bitcast float %real to i32
  %result = call i32 @difference(i32 inreg %bits, i32 %lane)
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %result, i32 addrspace(1)* %out.at
  ret void
}

define internal i32 @difference(i32 inreg %x, i32 %y) noinline {
  %result = sub i32 %x, %y
  ret i32 %result
}

declare i32 @llvm.amdgcn.workitem.id.x()
