; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: a pair whose high half is -0 is selected as a zero extension of the low half, so that half becomes +0.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(<2 x half> addrspace(1)* noalias %out, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %bits = trunc i32 %n to i16
  %low = bitcast i16 %bits to half
  %pair = insertelement <2 x half> <half 0xH0000, half 0xH8000>, half %low, i32 0
  %out.at = getelementptr <2 x half>, <2 x half> addrspace(1)* %out, i32 %lane
  store <2 x half> %pair, <2 x half> addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
