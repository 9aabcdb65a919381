// The forward pass of a dense layer: a 16 x 16 workgroup multiplies a tile, and sums its columns in a tree.
kernel void dense_layer(global const float *inputs, global const float *weights, global float *partial_sums) {
  local float nodes[16];
  local float tile[16][16];
  int x = get_local_id(0);
  int y = get_local_id(1);
  int row = get_group_id(1) * 16 + y;
  if (x == 0) nodes[y] = inputs[row];
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[y][x] = weights[row * 16 + x] * nodes[y];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 2; step <= 16; step *= 2) {
    if (y % step == 0) tile[y][x] += tile[y + step / 2][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (x == 0) partial_sums[row] = tile[0][y];
}
