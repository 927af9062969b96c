; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel
; APPLIES: 15+
; SEEN-ON: 21-22
; SEEN: a shuffle of two high halves, one of them uniform, packs the two low halves.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(<2 x half> addrspace(1)* noalias %out, <2 x half> addrspace(1)* noalias %first.in, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first.at = getelementptr <2 x half>, <2 x half> addrspace(1)* %first.in, i32 %lane
  %first = load <2 x half>, <2 x half> addrspace(1)* %first.at
  %second = bitcast i32 %n to <2 x half>
  %highs = shufflevector <2 x half> %first, <2 x half> %second, <2 x i32> <i32 1, i32 3>
  %out.at = getelementptr <2 x half>, <2 x half> addrspace(1)* %out, i32 %lane
  store <2 x half> %highs, <2 x half> addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
