// A radix-2 Stockham transform of 256 points in each workgroup.
#define N 256
kernel void fft(global float2 *signals) {
  local float2 points[N];
  int t = get_local_id(0);
  global float2 *mine = signals + get_group_id(0) * N;
  float2 a = mine[t];
  float2 b = mine[t + N / 2];
  for (int span = 1; span < N; span *= 2) {
    int k = t & (span - 1);
    float angle = -3.14159265f * k / span;
    float2 twiddled = (float2)(b.x * cos(angle) - b.y * sin(angle), b.x * sin(angle) + b.y * cos(angle));
    points[2 * t - k] = a + twiddled;
    points[2 * t - k + span] = a - twiddled;
    barrier(CLK_LOCAL_MEM_FENCE);
    a = points[t];
    b = points[t + N / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  mine[t] = a;
  mine[t + N / 2] = b;
}
