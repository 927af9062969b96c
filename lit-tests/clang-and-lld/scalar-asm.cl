// RUN: rllc-tool plugin %t
// RUN: %clang -S %s -o - | FileCheck --check-prefix=STOCK %s
// RUN: %clang -fplugin=%t/rllc-plugin.so -S %s -o - | FileCheck %s
// RUN: %clang -flto -c %s -o %t/k.bc
// RUN: %lld -shared %t/k.bc --lto-emit-asm -mllvm -load=%t/rllc-plugin.so -o %t/k
// RUN: FileCheck %s < %t/k.lto.s
// STOCK: s_brev_b32 s{{[0-9]+}}, v
// STOCK: v_xor_b32 v{{[0-9]+}}, v
// CHECK: s_brev_b32 s{{[0-9]+}}, s
// CHECK: v_xor_b32 v{{[0-9]+}}, s

kernel void product(global uint *out, uint n) {
  __asm__("s_brev_b32 %0, %1" : "=s"(*out) : "s"(as_uint(3.0f * n)));
}

kernel void shared(global uint *out, volatile local uint *key, uint n) {
  *key = n;
  __asm__("v_xor_b32 %0, %1, %2" : "=v"(*out) : "s"(*key), "v"(__builtin_amdgcn_workitem_id_x()));
}
