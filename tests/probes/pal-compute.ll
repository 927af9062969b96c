; ARGS: -mtriple=amdgcn--amdpal -mcpu=gfx1100
; SINCE: 15
; A compute shader with user SGPRs, LDS and whole-wave code.

@tile = internal addrspace(3) global [64 x i32] undef, align 4

define amdgpu_cs void @main(i32 inreg %a, i32 inreg %b, i32 %lane) {
  %every = call i32 @llvm.amdgcn.set.inactive.i32(i32 %lane, i32 0)
  %sum = add i32 %every, %b
  %whole = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  %p = getelementptr [64 x i32], [64 x i32] addrspace(3)* @tile, i32 0, i32 %a
  store volatile i32 %whole, i32 addrspace(3)* %p
  ret void
}

declare i32 @llvm.amdgcn.set.inactive.i32(i32, i32)
declare i32 @llvm.amdgcn.strict.wwm.i32(i32)
