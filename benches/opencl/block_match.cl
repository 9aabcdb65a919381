// Sums of absolute differences of bytes: a workgroup has a 4 x 4 block, and a thread one displacement.
kernel void block_match(global const uchar *frame, global const uchar *reference, global ushort *sums, int width,
                        int height) {
  int left = get_group_id(0) * 4;
  int top = get_group_id(1) * 4;
  int t = get_local_id(0);
  int sum = 0;
  for (int y = 0; y < 4; y++) {
    for (int x = 0; x < 4; x++) {
      int row = clamp(top + y + t / 9 - 4, 0, height - 1);
      int column = clamp(left + x + t % 9 - 4, 0, width - 1);
      int difference = frame[(top + y) * width + left + x] - reference[row * width + column];
      sum += difference < 0 ? -difference : difference;
    }
  }
  sums[(get_group_id(1) * get_num_groups(0) + get_group_id(0)) * 81 + t] = sum;
}
