// A seven-point stencil. Each thread walks a column, and clamps at the faces.
kernel void heat3d(global const float *in, global float *out, int nx, int ny, int nz) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= nx || y >= ny) return;
  int plane = nx * ny;
  int centre = y * nx + x;
  int west = x == 0 ? centre : centre - 1;
  int east = x == nx - 1 ? centre : centre + 1;
  int north = y == 0 ? centre : centre - nx;
  int south = y == ny - 1 ? centre : centre + nx;
  float below = in[centre];
  float here = below;
  for (int z = 0; z < nz; z++) {
    int at = z * plane;
    float above = z == nz - 1 ? here : in[at + centre + plane];
    float around = in[at + west] + in[at + east] + in[at + north] + in[at + south];
    out[at + centre] = 0.4f * here + 0.1f * (around + above + below);
    below = here;
    here = above;
  }
}
