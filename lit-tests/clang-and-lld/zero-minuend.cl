// RUN: %check-opencl gfx900 %s %t

kernel void k(global float *out, global float *a, global float *sign) {
  out[LANE] = (0.0f - __builtin_copysignf(0, sign[LANE])) * a[LANE];
}
