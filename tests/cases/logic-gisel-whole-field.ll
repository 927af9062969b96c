; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: the shifts become v_bfe_u32 with a width of 32, which the hardware takes for 0.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i64 addrspace(1)* noalias %out, i64 addrspace(1)* noalias %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, i64 addrspace(1)* %in, i32 %lane
  %long = load i64, i64 addrspace(1)* %from
  %raised = shl i64 %long, 24
  %field = lshr i64 %raised, 32
  %to = getelementptr i64, i64 addrspace(1)* %out, i32 %lane
  store i64 %field, i64 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
