// RUN: rllc-tool plugin %t
// DEFINE: %{hip} = clang -x hip --offload-arch=gfx900 --cuda-device-only -nogpuinc -nogpulib -O2 -S %s -o -
// RUN: %{hip} | FileCheck --check-prefix=STOCK %s
// RUN: %{hip} -fplugin=%t/rllc-plugin.so | FileCheck --implicit-check-not='sext(' %s
// STOCK: v_add_u32_sdwa {{.*}}sext(
// CHECK: v_ashrrev_i16

__attribute__((global)) void k(unsigned *out, volatile unsigned *in) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  out[lane] = (unsigned short)((_BitInt(16))in[lane] >> 8) + lane;
}
