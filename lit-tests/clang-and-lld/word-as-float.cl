// RUN: %check-opencl gfx900 %s %t

kernel void k(global float *out, volatile global int *in) {
  out[LANE] = as_float(in[LANE] >> 16) * (float)LANE;
}
