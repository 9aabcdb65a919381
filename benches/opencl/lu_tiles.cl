// Factorises one 16 x 16 tile in each workgroup, with a thread for each row.
#define N 16
kernel void lu_tiles(global float *tiles) {
  local float tile[N][N];
  int t = get_local_id(0);
  global float *mine = tiles + get_group_id(0) * N * N;
  for (int i = 0; i < N; i++) tile[i][t] = mine[i * N + t];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < N - 1; i++) {
    if (t > i) {
      for (int j = 0; j < i; j++) tile[t][i] -= tile[t][j] * tile[j][i];
      tile[t][i] /= tile[i][i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t > i) {
      for (int j = 0; j <= i; j++) tile[i + 1][t] -= tile[i + 1][j] * tile[j][t];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < N; i++) mine[i * N + t] = tile[i][t];
}
