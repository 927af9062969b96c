// RUN: %check-opencl gfx900 %s %t

kernel void k(global half2 *out, uint n) {
  out[LANE] = (half2)(as_half((ushort)n), -0.0h);
}
