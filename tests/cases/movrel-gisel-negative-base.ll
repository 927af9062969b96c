; KIND: wrong-code
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -global-isel
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-18
; SEEN: the "+ 12" moves into the base register and leaves a negative index, but the hardware takes the index as
;   unsigned.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    i32 addrspace(1)* noalias %out,
    <32 x i32> addrspace(1)* noalias %loaded.in,
    i32 %n,
    i32 %m) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %loaded.at = getelementptr <32 x i32>, <32 x i32> addrspace(1)* %loaded.in, i32 %lane
  %loaded = load <32 x i32>, <32 x i32> addrspace(1)* %loaded.at
  %vector = insertelement <32 x i32> %loaded, i32 %m, i32 10
  %low = and i32 %n, 1
  %below = add i32 %low, -2
  %kept = freeze i32 %below
  %index = add i32 %kept, 12
  %element = extractelement <32 x i32> %vector, i32 %index
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %element, i32 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
