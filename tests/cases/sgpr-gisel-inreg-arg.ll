; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: up to 17, "unable to lower arguments"; on 18 and 19, "unable to map" the copy to the argument SGPR; from 20,
;   the caller and the callee disagree on that SGPR.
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
