; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 9+ (before 18 both sides ignore inreg)
; SEEN-ON: 18-22
; SEEN: the caller puts the inreg argument in s0, over the scratch descriptor; the callee skips the
;   descriptor and reads a later SGPR (s16 on 22).
; WANTED: both use the same register, and not one of s0-s3.
; COUNT: 0 ^s_mov(k_i|_b)32 s[0-3], 0x4d2
; COUNT: 1 \A(?=[\s\S]*^(?:v_xor_b32\w* v\d+|s_xor_b32 s\d+), (?:21, )?([sv]\d+)\b)[\s\S]*^[sv]_mov\w+ \1, 0x4d2$
; COUNT: 1 ^s_swappc_b64
; EXECUTE:

define void @callee(i32 addrspace(1)* %out, i32 inreg %value) noinline {
  %mixed = xor i32 %value, 21
  store i32 %mixed, i32 addrspace(1)* %out
  ret void
}

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in) {
  call void @callee(i32 addrspace(1)* %out, i32 inreg 1234)
  ret void
}
