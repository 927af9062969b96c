; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; APPLIES: 14+
; SEEN-ON: 14-17
; SEEN: si-fold-operands folds 0x0000ffff into v_pk_sub_i16, where it is encoded as the inline constant -1, whose high
;   half is -1 too.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(<2 x i16> addrspace(1)* noalias %out, <2 x i16> addrspace(1)* noalias %pair.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %pair.at = getelementptr <2 x i16>, <2 x i16> addrspace(1)* %pair.in, i32 %lane
  %pair = load <2 x i16>, <2 x i16> addrspace(1)* %pair.at
  %difference = sub <2 x i16> %pair, <i16 -1, i16 0>
  %out.at = getelementptr <2 x i16>, <2 x i16> addrspace(1)* %out, i32 %lane
  store <2 x i16> %difference, <2 x i16> addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
