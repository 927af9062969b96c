; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O0
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -O0
; APPLIES: 14+
; SEEN-ON: 16-17
; SEEN: the fast register allocator reloads a VGPR at the top of the join block, before EXEC is restored: lanes that
;   skipped the branch keep garbage.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, i32 addrspace(1)* noalias %a.in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a.at = getelementptr i32, i32 addrspace(1)* %a.in, i32 %lane
  %a = load i32, i32 addrspace(1)* %a.at
  %small = icmp slt i32 %a, 0
  br i1 %small, label %taken, label %joined
taken:
  br label %joined
joined:
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %a, i32 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
