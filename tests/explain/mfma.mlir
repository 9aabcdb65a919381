// Each of two workgroups multiplies half of K with two matrix instructions, and adds its first row atomically.
gpu.module @kernels [#rocdl.target<chip = "gfx942">] {
  gpu.func @mfma(%a: memref<16x16xf32>, %b: memref<16x16xf32>, %out: memref<16xf32>) kernel
      attributes {known_grid_size = array<i32: 2, 1, 1>, known_block_size = array<i32: 64, 1, 1>} {
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %zero = arith.constant dense<0.0> : vector<4xf32>
    %half = gpu.block_id x
    %lane = gpu.thread_id x
    %outer = arith.remui %lane, %c16 : index
    %quarter = arith.divui %lane, %c16 : index
    %start = arith.muli %half, %c8 : index
    %k0 = arith.addi %start, %quarter : index
    %k1 = arith.addi %k0, %c4 : index
    %a0 = memref.load %a[%outer, %k0] : memref<16x16xf32>
    %a1 = memref.load %a[%outer, %k1] : memref<16x16xf32>
    %b0 = memref.load %b[%k0, %outer] : memref<16x16xf32>
    %b1 = memref.load %b[%k1, %outer] : memref<16x16xf32>
    %first = amdgpu.mfma 16x16x4 %a0 * %b0 + %zero : f32, f32, vector<4xf32>
    %second = amdgpu.mfma 16x16x4 %a1 * %b1 + %first : f32, f32, vector<4xf32>
    %top = vector.extract %second[0] : f32 from vector<4xf32>
    %holds_first_row = arith.cmpi ult, %lane, %c16 : index
    scf.if %holds_first_row {
      %old = memref.atomic_rmw addf %top, %out[%lane] : (f32, memref<16xf32>) -> f32
    }
    gpu.return
  }
}
