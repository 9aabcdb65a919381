// tf32 drops the low 13 bits of 1 + 2^-10 + 2^-11. The four products sum to 2^24 + 2^14, and 3 is added to that: sm_90
// truncates the sum, and other chips here round it.
// RUN: run %s --block 32 --target sm_90 --expect 0=f32=16793602 --atol 0
// RUN: run %s --block 32 --target sm_80 --expect 0=f32=16793604 --atol 0
gpu.func @round(%out: memref<f32>) kernel {
  %a = arith.constant dense<1.00146484375> : vector<2x1xf32>
  %b = arith.constant dense<4194304.0> : vector<1x1xf32>
  %c = arith.constant dense<3.0> : vector<2x2xf32>
  %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 4], tf32Enabled}
    : (vector<2x1xf32>, vector<1x1xf32>, vector<2x2xf32>) -> vector<2x2xf32>
  %first = vector.extract %d[0, 0] : f32 from vector<2x2xf32>
  memref.store %first, %out[] : memref<f32>
  gpu.return
}
