; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -global-isel
; APPLIES: 14+
; SEEN-ON: 14-22
; SEEN: an SGPR is folded into the value of v_movreld_b32, which also reads m0. gfx8 allows one scalar operand.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(
    <16 x double> addrspace(1)* noalias %out,
    <16 x double> addrspace(1)* noalias %vector.in,
    i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %vector.at = getelementptr <16 x double>, <16 x double> addrspace(1)* %vector.in, i32 %lane
  %vector = load <16 x double>, <16 x double> addrspace(1)* %vector.at
  %index = and i32 %n, 15
  %changed = insertelement <16 x double> %vector, double 41.0, i32 %index
  %out.at = getelementptr <16 x double>, <16 x double> addrspace(1)* %out, i32 %lane
  store <16 x double> %changed, <16 x double> addrspace(1)* %out.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
