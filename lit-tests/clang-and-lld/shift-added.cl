// RUN: %check-opencl gfx900 %s %t

kernel void k(global uint *out, volatile global uint *in) {
  out[LANE] = (ushort)((short2)((short)in[LANE]) >> 8).x + LANE;
}
