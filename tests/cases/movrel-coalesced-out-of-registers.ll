; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx908
; APPLIES: 14+
; SEEN-ON: 15-22
; SEEN: "ran out of registers", with the basic allocator too.
; WANTED: the kernel compiles, and computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, i32 addrspace(1)* noalias %in, i32 %a, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %far = add i32 %lane, 64
  %from = getelementptr i32, i32 addrspace(1)* %in, i32 %far
  %word = load i32, i32 addrspace(1)* %from
  %wide = zext i32 %word to i64
  %row.11 = insertelement <16 x i64> zeroinitializer, i64 %wide, i32 11
  %row.12 = insertelement <16 x i64> %row.11, i64 65280, i32 12
  %row.13 = insertelement <16 x i64> %row.12, i64 64, i32 13
  %row.14 = insertelement <16 x i64> %row.13, i64 32767, i32 14
  %row = insertelement <16 x i64> %row.14, i64 -1, i32 15
  %bit = and i32 %n, 1
  %written = add i32 %bit, 14
  %changed = insertelement <16 x i64> %row, i64 %wide, i32 %written
  %low3 = and i32 %n, 7
  %new.index = add i32 %low3, 2
  %new = extractelement <16 x i64> %changed, i32 %new.index
  %low2 = and i32 %n, 3
  %old.index = add i32 %low2, 1
  %old = extractelement <16 x i64> %row, i32 %old.index
  %old.shifted = lshr i64 %old, 13
  %first = trunc i64 %old.shifted to i32
  store i32 %first, i32 addrspace(1)* %from
  %short = trunc i64 %new to i16
  %second = zext i16 %short to i32
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %second, i32 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
