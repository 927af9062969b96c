// RUN: %check-opencl gfx906 %s %t

kernel void k(global half *out, global float *a, global float *sign) {
  out[LANE] = (half)(a[LANE] * __builtin_copysignf(0, sign[LANE]));
}
