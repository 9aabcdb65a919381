// Sorts each workgroup's keys by their low four bits, with a scan and a scatter for each bit.
#define N 128
kernel void radix_split(global uint *keys) {
  local uint sums[2 * N];
  local uint sorted[N];
  int t = get_local_id(0);
  uint key = keys[get_global_id(0)];
  sums[t] = 0;
  for (int bit = 0; bit < 4; bit++) {
    uint is_low = ~key >> bit & 1;
    sums[N + t] = is_low;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < N; distance *= 2) {
      uint earlier = sums[N + t - distance];
      barrier(CLK_LOCAL_MEM_FENCE);
      sums[N + t] += earlier;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    uint before = sums[N + t] - is_low;
    sorted[is_low ? before : sums[2 * N - 1] + t - before] = key;
    barrier(CLK_LOCAL_MEM_FENCE);
    key = sorted[t];
  }
  keys[get_global_id(0)] = key;
}
