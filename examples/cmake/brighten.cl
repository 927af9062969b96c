kernel void brighten(global uint *pixels, volatile global uint *levels) {
  uint lane = __builtin_amdgcn_workitem_id_x();
  pixels[lane] += (ushort)((short2)((short)levels[lane]) >> 8).x;
}
