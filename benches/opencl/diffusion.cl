// The coefficient of anisotropic diffusion, with each pixel's neighbours in tables.
kernel void diffusion(global const float *image, global const int *up, global const int *down, global const int *left,
                      global const int *right, global float *out, int width, int count, float noise) {
  int i = get_global_id(0);
  if (i >= count) return;
  int y = i / width;
  int x = i % width;
  float here = image[i];
  float n = image[up[y] * width + x] - here;
  float s = image[down[y] * width + x] - here;
  float w = image[y * width + left[x]] - here;
  float e = image[y * width + right[x]] - here;
  float gradient = (n * n + s * s + w * w + e * e) / (here * here);
  float laplacian = (n + s + w + e) / here;
  float scale = 1 + 0.25f * laplacian;
  float variation = (0.5f * gradient - 0.0625f * laplacian * laplacian) / (scale * scale);
  float c = 1 / (1 + (variation - noise) / (noise * (1 + noise)));
  out[i] = c < 0 ? 0 : c > 1 ? 1 : c;
}
