// The potential at each point of a grid, from the charges within a cut-off.
kernel void cutoff_potential(global const float4 *charges, global float *potential, int count, float cutoff) {
  float x = get_global_id(0) * 0.01f;
  float y = get_global_id(1) * 0.01f;
  float sum = 0;
  for (int i = 0; i < count; i++) {
    float4 charge = charges[i];
    float squared = (charge.x - x) * (charge.x - x) + (charge.y - y) * (charge.y - y) + charge.z * charge.z + 0.1f;
    if (squared < cutoff) {
      float fade = 1 - squared / cutoff;
      sum += charge.w * rsqrt(squared) * fade * fade;
    }
  }
  potential[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
