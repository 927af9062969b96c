; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: the element index goes into m0 as it is, but s_movreld_b64 counts m0 in 32-bit registers.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(<8 x i64> addrspace(1)* noalias %out, <8 x i64> addrspace(1)* noalias %vector.in, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %vector = load <8 x i64>, <8 x i64> addrspace(1)* %vector.in
  %index = and i32 %n, 7
  %changed = insertelement <8 x i64> %vector, i64 77, i32 %index
  %out.at = getelementptr <8 x i64>, <8 x i64> addrspace(1)* %out, i32 %lane
  store <8 x i64> %changed, <8 x i64> addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
