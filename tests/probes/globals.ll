; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; HAS-CALLS
; Variables, a table, an alias, a constructor and module-level assembly.

module asm ".set from_module_asm, 5"
module asm ".globl from_module_asm"

@counter = protected addrspace(1) global i32 0
@table = internal addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
@other.name = alias i32, i32 addrspace(1)* @counter
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 1, void ()* @start, i8* null }]

define internal void @start() {
  store volatile i32 1, i32 addrspace(1)* @counter
  ret void
}

define amdgpu_kernel void @k(i32 %i) {
  %p = getelementptr [4 x i32], [4 x i32] addrspace(4)* @table, i32 0, i32 %i
  %prime = load i32, i32 addrspace(4)* %p
  store i32 %prime, i32 addrspace(1)* @counter
  ret void
}
