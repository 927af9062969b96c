; Instructions that the host cannot imitate, against values worked out from the manual. Each store is one line of output.
; REQUIRES: llvm-22-or-newer
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj %s -o %t.o
; RUN: %S/../../tests/oracle/run-kernel --threads 8 %t.o | FileCheck %s

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = mul i32 %lane, 4
  %all = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 4096, i32 159744)
  %three = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 12, i32 159744)

; row_shr:2 leaves the old value where there is no source.
; CHECK: 0000: 00000063 00000063 00000000 00000001 00000002 00000003 00000004 00000005
  %shifted = call i32 @llvm.amdgcn.update.dpp.i32(i32 99, i32 %lane, i32 274, i32 15, i32 15, i1 false)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %shifted, ptr addrspace(8) %all, i32 %at, i32 0, i32 0)

; quad_perm:[3,2,1,0], in the second bank alone.
; CHECK: 0020: 00000063 00000063 00000063 00000063 00000007 00000006 00000005 00000004
  %reversed = call i32 @llvm.amdgcn.update.dpp.i32(i32 99, i32 %lane, i32 27, i32 15, i32 2, i1 false)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %reversed, ptr addrspace(8) %all, i32 %at, i32 32, i32 0)

; An inactive lane gives zero.
; CHECK: 0040: 00000003 00000004 00000005 00000006 00000007 00000000 00000000 00000000
  %third_next = add i32 %at, 12
  %gathered = call i32 @llvm.amdgcn.ds.bpermute(i32 %third_next, i32 %lane)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %gathered, ptr addrspace(8) %all, i32 %at, i32 64, i32 0)

; CHECK: 0060: 3f800000 40000000 40800000 41000000 41800000 42000000 42800000 43000000
  %exponent = uitofp i32 %lane to float
  %power = call float @llvm.amdgcn.exp2.f32(float %exponent)
  call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %power, ptr addrspace(8) %all, i32 %at, i32 96, i32 0)

; Past the end of a buffer, a load gives zero and a store is dropped.
; CHECK: 0080: 00000063 00000063 00000000 00000000 00000000 00000000 00000000 00000000
; CHECK: 00a0: 00000000 00000001 00000002 cdcdcdcd cdcdcdcd cdcdcdcd cdcdcdcd cdcdcdcd
  %loaded = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %three, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %loaded, ptr addrspace(8) %all, i32 %at, i32 128, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %lane, ptr addrspace(8) %three, i32 %at, i32 160, i32 0)
  ret void
}
