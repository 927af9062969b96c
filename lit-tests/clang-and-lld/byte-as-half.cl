// RUN: %check-opencl gfx900 %s %t

kernel void k(global int *out, volatile global uint *in, global half *b) {
  out[LANE] = as_half((short)(char)in[LANE]) < b[LANE];
}
