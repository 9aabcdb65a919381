// One step of a D2Q9 fluid on a torus: each cell pulls from its neighbours, and collides or bounces back.
kernel void lattice_boltzmann(global const float *in, global const uchar *solid, global float *out, int width,
                              int height) {
  const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
  const int dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
  int x = get_global_id(0);
  int y = get_global_id(1);
  int cells = width * height;
  float f[9];
  float density = 0;
  float u = 0;
  float v = 0;
  for (int i = 0; i < 9; i++) {
    f[i] = in[i * cells + (y - dy[i] + height) % height * width + (x - dx[i] + width) % width];
    density += f[i];
    u += dx[i] * f[i];
    v += dy[i] * f[i];
  }
  u /= density;
  v /= density;
  for (int i = 0; i < 9; i++) {
    float weight = i == 0 ? 4 / 9.0f : i < 5 ? 1 / 9.0f : 1 / 36.0f;
    float along = 3 * (dx[i] * u + dy[i] * v);
    float equilibrium = weight * density * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
    out[i * cells + y * width + x] = solid[y * width + x] ? f[opposite[i]] : f[i] + 1.2f * (equilibrium - f[i]);
  }
}
