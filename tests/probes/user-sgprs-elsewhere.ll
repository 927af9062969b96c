; ARGS: -mtriple=amdgcn--amdpal -mcpu=gfx1100
; ARGS: -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx1100
; ARGS: -mtriple=amdgcn-- -mcpu=gfx1100
; SINCE: 15
; Padded user SGPRs in PAL's metadata, a kernel header and Mesa's list, after another function's record.

define void @first() {
  ret void
}

define amdgpu_kernel void @"odd name"(i32 addrspace(1)* %out) {
  store i32 1, i32 addrspace(1)* %out
  ret void
}
