; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; APPLIES: 14+
; SEEN-ON: 20-22
; SEEN: the post-legalizer combiner turns a vector of truncated elements into one G_TRUNC of their source, in whatever
;   order they were.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(<2 x i16> addrspace(1)* noalias %out, <2 x i32> addrspace(1)* noalias %wide.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %wide.at = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %wide.in, i32 %lane
  %wide = load <2 x i32>, <2 x i32> addrspace(1)* %wide.at
  %first = extractelement <2 x i32> %wide, i32 0
  %second = extractelement <2 x i32> %wide, i32 1
  %low = trunc i32 %second to i16
  %high = trunc i32 %first to i16
  %half = insertelement <2 x i16> undef, i16 %low, i32 0
  %pair = insertelement <2 x i16> %half, i16 %high, i32 1
  %out.at = getelementptr <2 x i16>, <2 x i16> addrspace(1)* %out, i32 %lane
  store <2 x i16> %pair, <2 x i16> addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
