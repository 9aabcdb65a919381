// Two matrix-vector products with a row for each thread, which accumulate in global memory.
kernel void matvec_rows(global const float *a, global const float *b, global const float *x, global float *first,
                        global float *second, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  for (int j = 0; j < n; j++) {
    first[i] += a[i * n + j] * x[j];
    second[i] += b[i * n + j] * x[j];
  }
  second[i] = 1.5f * first[i] + 1.2f * second[i];
}
