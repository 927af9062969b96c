; Adds a gain to the high byte of each signed 16-bit sample. The 16-bit shift leaves bits 16 to 31 of %level zero, but
; stock llc folds it into the addition as a sign extension to 32 bits: every negative sample gives a wrong sum.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @brighten(i32 addrspace(1)* %levels, i16 addrspace(1)* %samples, i32 addrspace(1)* %gains) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %sample.address = getelementptr i16, i16 addrspace(1)* %samples, i32 %lane
  %sample = load volatile i16, i16 addrspace(1)* %sample.address
  %gain.address = getelementptr i32, i32 addrspace(1)* %gains, i32 %lane
  %gain = load i32, i32 addrspace(1)* %gain.address

  %high = ashr i16 %sample, 8
  %level = zext i16 %high to i32
  %brighter = add i32 %level, %gain

  %level.address = getelementptr i32, i32 addrspace(1)* %levels, i32 %lane
  store i32 %brighter, i32 addrspace(1)* %level.address
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
