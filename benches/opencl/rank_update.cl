// A symmetric rank-k update, which accumulates in global memory.
kernel void rank_update(global const float *a, global float *c, float alpha, float beta, int n, int depth) {
  int j = get_global_id(0);
  int i = get_global_id(1);
  if (i >= n || j >= n) return;
  c[i * n + j] *= beta;
  for (int k = 0; k < depth; k++) c[i * n + j] += alpha * a[i * depth + k] * a[j * depth + k];
}
