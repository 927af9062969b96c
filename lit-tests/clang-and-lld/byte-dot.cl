// RUN: %check-opencl gfx906 %s %t

kernel void k(global uint *out, global uchar4 *in, uint e) {
  uchar4 v = in[LANE];
  out[LANE] = v.x * v.y + (v.z * v.w ^ e);
}
