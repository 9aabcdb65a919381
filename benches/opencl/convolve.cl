// A direct convolution whose radius is an argument, with zeros outside the image.
kernel void convolve(global const float *image, global const float *taps, global float *out, int width, int height,
                     int radius) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      if (y + dy >= 0 && y + dy < height && x + dx >= 0 && x + dx < width) {
        sum += image[(y + dy) * width + x + dx] * taps[(dy + radius) * (2 * radius + 1) + dx + radius];
      }
    }
  }
  out[y * width + x] = sum;
}
