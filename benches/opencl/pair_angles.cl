// A histogram of the angles between pairs of points. A binary search finds each pair's bin.
#define BINS 32
kernel void pair_angles(global const float4 *points, global const float *edges, global int *histogram, int others) {
  local int counts[BINS];
  int t = get_local_id(0);
  if (t < BINS) counts[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 me = points[get_global_id(0)];
  for (int j = 0; j < others; j++) {
    float4 other = points[j];
    float cosine = me.x * other.x + me.y * other.y + me.z * other.z;
    int low = 0;
    int high = BINS;
    while (high > low + 1) {
      int middle = (low + high) / 2;
      if (cosine < edges[middle]) high = middle;
      else low = middle;
    }
    atomic_add(&counts[low], 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < BINS) atomic_add(&histogram[t], counts[t]);
}
