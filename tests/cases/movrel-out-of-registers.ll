; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; APPLIES: 14+
; SEEN-ON: 14-18
; SEEN: "ran out of registers during register allocation", for two vectors of 32 registers each.
; WANTED: the kernel computes what its IR says.
; EXECUTE: --scalars 5

define amdgpu_kernel void @k(i64 addrspace(1)* noalias %out, i64 addrspace(1)* noalias %in, i32 %uniform) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, i64 addrspace(1)* %in, i32 %lane
  %value = load i64, i64 addrspace(1)* %from
  %old = insertelement <16 x i64> zeroinitializer, i64 %value, i32 0
  %new = insertelement <16 x i64> %old, i64 %value, i32 %uniform
  %divergent = and i32 %lane, 15
  %first = extractelement <16 x i64> %new, i32 %divergent
  %second = extractelement <16 x i64> %old, i32 %uniform
  %both = xor i64 %first, %second
  %to = getelementptr i64, i64 addrspace(1)* %out, i32 %lane
  store i64 %both, i64 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
