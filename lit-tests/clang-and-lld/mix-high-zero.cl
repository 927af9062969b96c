// RUN: %check-opencl gfx906 %s %t

kernel void k(global half2 *out, global half *low, global float *a, global float *sign) {
  out[LANE] = (half2)(low[LANE], (half)(a[LANE] * __builtin_copysignf(0, sign[LANE])));
}
