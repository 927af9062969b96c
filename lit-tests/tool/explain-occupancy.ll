; RUN: rllc-tool explain -mcpu=gfx900 %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

@tile = addrspace(3) global [8192 x i32] undef

; CHECK-LABEL: Kernel small
; CHECK: Occupancy: 10 waves of 10 a SIMD, the most that the processor runs
define amdgpu_kernel void @small() #0 {
  ret void
}

; CHECK-LABEL: Kernel vectors
; CHECK: Occupancy: 3 waves of 10 a SIMD, limited by 71 vector registers (another wave needs 64 or fewer){{$}}
define amdgpu_kernel void @vectors() #0 {
  call void asm sideeffect "", "~{v70}"()
  ret void
}

; The function's own processor counts, where AGPRs add to the VGPRs.
; CHECK-LABEL: Kernel accumulators
; CHECK: Occupancy: 4 waves of 8 a SIMD, limited by 104 vector registers (another wave needs 96 or fewer)
define amdgpu_kernel void @accumulators() #0 "target-cpu"="gfx90a" {
  call void asm sideeffect "", "~{v70},~{a31}"()
  ret void
}

; CHECK-LABEL: Kernel scalars
; CHECK: Occupancy: 8 waves of 10 a SIMD, limited by {{9[0-9]}} SGPRs (another wave needs 88 or fewer){{$}}
define amdgpu_kernel void @scalars() #0 {
  call void asm sideeffect "", "~{s90}"()
  ret void
}

; CHECK-LABEL: Kernel shared
; CHECK: limited by 32768 bytes of LDS, at this size of work-group
define amdgpu_kernel void @shared() #0 {
  store volatile i32 0, i32 addrspace(3)* getelementptr ([8192 x i32], [8192 x i32] addrspace(3)* @tile, i32 0, i32 1)
  ret void
}

; CHECK-LABEL: Kernel capped
; CHECK: Occupancy: 2 waves of 10 a SIMD, limited by the attribute amdgpu-waves-per-eu
define amdgpu_kernel void @capped() #0 "amdgpu-waves-per-eu"="1,2" {
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
