; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: si-fold-operands makes room for the literal by switching to the encoding that has no clamp, so the sum wraps.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, i32 addrspace(1)* noalias %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, i32 addrspace(1)* %in, i32 %lane
  %word = load i32, i32 addrspace(1)* %from
  %sum = call i32 @llvm.uadd.sat.i32(i32 %word, i32 2000000000)
  %difference = call i32 @llvm.usub.sat.i32(i32 %word, i32 1000000000)
  %both = xor i32 %sum, %difference
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %both, i32 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.uadd.sat.i32(i32, i32)
declare i32 @llvm.usub.sat.i32(i32, i32)
