; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; One base register reaches two objects, beyond the range of an offset, in a frame that starts unaligned.

define void @f(<32 x i32> %pushes.one.word) {
  %large = alloca [2049 x i32], align 4, addrspace(5)
  %near = alloca i32, align 4, addrspace(5)
  %aligned = alloca i32, align 16, addrspace(5)
  %first = getelementptr [2049 x i32], [2049 x i32] addrspace(5)* %large, i32 0, i32 0
  store volatile i32 0, i32 addrspace(5)* %first
  store volatile i32 1, i32 addrspace(5)* %near
  store volatile i32 2, i32 addrspace(5)* %aligned
  ret void
}
