; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: a load from a uniform LDS address lands in a VGPR, and the "s" operand is printed as that VGPR.
;   This instruction takes either, so not even an assembler notices the broken constraint.
; WANTED: the value is read into an SGPR first.
; COUNT: 1+ ^v_read(first)?lane_b32
; COUNT: 1 ^v_xor_b32 v\d+, s\d+, v\d+$

@shared = addrspace(3) global i32 undef

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 %n, i32 addrspace(3)* @shared
  %key = load volatile i32, i32 addrspace(3)* @shared
  %mixed = call i32 asm "v_xor_b32 $0, $1, $2", "=v,s,v"(i32 %key, i32 %lane)
  %dst = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %mixed, i32 addrspace(1)* %dst
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
