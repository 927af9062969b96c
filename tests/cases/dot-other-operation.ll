; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx906
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; APPLIES: 14+
; SEEN-ON: 18-22
; SEEN: the two products become one v_dot4, and the `xor` between them an addition.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, <4 x i8> addrspace(1)* noalias %in, i32 %e) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i8>, <4 x i8> addrspace(1)* %in, i32 %lane
  %bytes = load <4 x i8>, <4 x i8> addrspace(1)* %from
  %a.byte = extractelement <4 x i8> %bytes, i32 0
  %a = zext i8 %a.byte to i32
  %b.byte = extractelement <4 x i8> %bytes, i32 1
  %b = zext i8 %b.byte to i32
  %c.byte = extractelement <4 x i8> %bytes, i32 2
  %c = zext i8 %c.byte to i32
  %d.byte = extractelement <4 x i8> %bytes, i32 3
  %d = zext i8 %d.byte to i32
  %first = mul i32 %a, %b
  %second = mul i32 %c, %d
  %inner = xor i32 %second, %e
  %sum = add i32 %first, %inner
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %sum, i32 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
