; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O0
; APPLIES: 14+
; SEEN-ON: 14-21
; SEEN: "Cannot select": there is no indexed read for a vector of six.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, <6 x i32> addrspace(1)* noalias %loaded.in, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %loaded.at = getelementptr <6 x i32>, <6 x i32> addrspace(1)* %loaded.in, i32 %lane
  %loaded = load <6 x i32>, <6 x i32> addrspace(1)* %loaded.at
  %vector = insertelement <6 x i32> %loaded, i32 %n, i32 1
  %index = and i32 %lane, 3
  %element = extractelement <6 x i32> %vector, i32 %index
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %element, i32 addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
