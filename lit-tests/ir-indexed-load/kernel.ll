; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %s | FileCheck --check-prefix=STOCK %s
; RUN: rllc-ir --passes=ir-indexed-load < %s > %t.bc
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %t.bc \
; RUN:   | FileCheck --implicit-check-not=v_movrel --implicit-check-not=v_cndmask %s
; RUN: env REWRITTEN=%t.bc %check-kernel --command=%S/../ir-program/Inputs/compile-rewritten --mcpu gfx1030 %s

; STOCK-COUNT-2: v_movrels_b32
; STOCK-COUNT-22: v_cndmask_b32
; CHECK-COUNT-2: s_load_dword s{{[0-9]+}}, s[{{.*}}], s
; CHECK-COUNT-2: global_load_dword v
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
  %i = and i32 %n, 15
  %j = xor i32 %i, 1
  %table = load <16 x i32>, ptr addrspace(1) %in
  %a = extractelement <16 x i32> %table, i32 %i
  %b = extractelement <16 x i32> %table, i32 %j
  %uniform = sub i32 %a, %b
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %uniform, ptr addrspace(1) %dst
  %some = icmp ult i32 %lane, 60
  br i1 %some, label %per_lane, label %done

per_lane:
  %k = urem i32 %lane, 12
  %l = sub i32 11, %k
  %src = getelementptr <12 x i32>, ptr addrspace(1) %in, i32 %lane
  %row = load <12 x i32>, ptr addrspace(1) %src
  %c = extractelement <12 x i32> %row, i32 %k
  %d = extractelement <12 x i32> %row, i32 %l
  %divergent = sub i32 %c, %d
  %dst2 = getelementptr i32, ptr addrspace(1) %dst, i32 64
  store i32 %divergent, ptr addrspace(1) %dst2
  br label %done

done:
  ret void
}
