; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 11+ (GlobalISel cannot select it before)
; SEEN-ON: 12-22
; SEEN: the index turns out constant only after selection and is folded into
;   V_INDIRECT_REG_READ_GPR_IDX, whose expansion takes it for a register. llc dies in the post-RA
;   scheduler, with either selector.
; WANTED: element 5 is stored, by an indexed read or directly.
; COUNT: 1 ^global_store_dword
; COUNT: 1+ ^s_set_gpr_idx_on 5,|^s_mov_b32 s\d+, 5$|\A(?![\s\S]*s_set_gpr_idx_on)

define amdgpu_kernel void @k(i32 addrspace(1)* %out, <16 x i32> addrspace(1)* %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr <16 x i32>, <16 x i32> addrspace(1)* %in, i32 %lane
  %row = load volatile <16 x i32>, <16 x i32> addrspace(1)* %src
  %index = call i32 @llvm.amdgcn.readfirstlane(i32 5)
  %picked = extractelement <16 x i32> %row, i32 %index
  %dst = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %picked, i32 addrspace(1)* %dst
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane(i32)
