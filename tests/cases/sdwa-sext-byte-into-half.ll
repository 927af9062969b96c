; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: si-peephole-sdwa folds v_bfe_i32 into a float compare as a sign-extending BYTE_0, a modifier that a float
;   operand does not have.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    i32 addrspace(1)* noalias %out,
    i32 addrspace(1)* noalias %word.in,
    half addrspace(1)* noalias %b.in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %word.at = getelementptr i32, i32 addrspace(1)* %word.in, i32 %lane
  %word = load i32, i32 addrspace(1)* %word.at
  %b.at = getelementptr half, half addrspace(1)* %b.in, i32 %lane
  %b = load half, half addrspace(1)* %b.at
  %byte = trunc i32 %word to i8
  %bits = sext i8 %byte to i16
  %a = bitcast i16 %bits to half
  %less = fcmp olt half %a, %b
  %flag = zext i1 %less to i32
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %flag, i32 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
