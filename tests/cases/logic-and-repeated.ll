; KIND: crash
; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; APPLIES: 14+
; SEEN-ON: 21-22
; SEEN: two values turn out to be one, and si-lower-control-flow drops it from the `and` that follows, or dies.
; WANTED: the kernel computes what its IR says.
; EXECUTE:

define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out, i32 addrspace(1)* noalias %in, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  %wide = zext i32 %n to i64
  %first = trunc i64 %wide to i8
  %narrow = trunc i64 %wide to i32
  %second = trunc i32 %narrow to i8
  %early = zext i8 %first to i32
  store volatile i32 %early, i32 addrspace(1)* %to
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, i32 addrspace(1)* %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %lane
  br i1 %more, label %loop, label %done

done:
  %both = and i8 %first, %second
  %result = zext i8 %both to i32
  store i32 %result, i32 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
