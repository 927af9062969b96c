; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel
; HAS-CALLS
; Another pipeline, with a call, a stack and a divergent branch.

define hidden i32 @twice(i32 %x) noinline {
  %y = add i32 %x, %x
  ret i32 %y
}

define amdgpu_kernel void @k(i32 addrspace(1)* %out) {
entry:
  %slot = alloca i32, addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 %lane, i32 addrspace(5)* %slot
  %low = icmp ult i32 %lane, 5
  br i1 %low, label %write, label %done
write:
  %y = call i32 @twice(i32 %lane)
  store i32 %y, i32 addrspace(1)* %out
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
