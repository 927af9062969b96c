// RUN: %check-opencl gfx803 %s %t

kernel void k(global uint *out, global uint *in) {
  uint word = in[LANE];
  out[LANE] = __builtin_elementwise_add_sat(word, 2000000000u) ^ __builtin_elementwise_sub_sat(word, 1000000000u);
}
