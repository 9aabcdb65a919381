// All-pairs gravity, with a tile of bodies in workgroup memory.
#define TILE 128
kernel void nbody(global const float4 *bodies, global float4 *forces, int count) {
  local float4 tile[TILE];
  int t = get_local_id(0);
  float4 me = bodies[get_global_id(0)];
  float4 sum = 0;
  for (int first = 0; first < count; first += TILE) {
    tile[t] = bodies[first + t];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < TILE; j++) {
      float4 d = tile[j] - me;
      float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
      sum.xyz += d.xyz * (tile[j].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  forces[get_global_id(0)] = sum;
}
