// A non-uniform Fourier sum, as in MRI reconstruction.
kernel void fourier_sum(global const float4 *samples, global const float *points, global float2 *sums, int count) {
  int i = get_global_id(0);
  float x = points[3 * i];
  float y = points[3 * i + 1];
  float z = points[3 * i + 2];
  float2 sum = 0;
  for (int k = 0; k < count; k++) {
    float4 s = samples[k];
    float phase = 6.2831853f * (s.x * x + s.y * y + s.z * z);
    sum += s.w * (float2)(cos(phase), sin(phase));
  }
  sums[i] = sum;
}
