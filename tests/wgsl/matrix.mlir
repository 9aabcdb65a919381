// An MFMA in a loop, with A from a padded tile of workgroup memory and B from global memory.
!tile = memref<16x20xf16, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @matrix(%a: memref<16x512xf16>, %b: memref<16x512xf16>, %c: memref<64x4xf32>) workgroup(%tile: !tile)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c512 = arith.constant 512 : index
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %lane = gpu.thread_id x
    %row = arith.remui %lane, %c16 : index
    %column = affine.apply affine_map<(lane) -> (lane floordiv 16 * 4)>(%lane)
    %sums = scf.for %k0 = %c0 to %c512 step %c16 iter_args(%sum = %zeros) -> vector<4xf32> {
      %k = arith.addi %k0, %column : index
      %fetched = vector.load %a[%row, %k] : memref<16x512xf16>, vector<4xf16>
      gpu.barrier
      vector.store %fetched, %tile[%row, %column] : !tile, vector<4xf16>
      gpu.barrier
      %left = vector.load %tile[%row, %column] : !tile, vector<4xf16>
      %right = vector.load %b[%row, %k] : memref<16x512xf16>, vector<4xf16>
      %next = amdgpu.mfma 16x16x16 %left * %right + %sum : vector<4xf16>, vector<4xf16>, vector<4xf32>
      scf.yield %next : vector<4xf32>
    }
    vector.store %sums, %c[%lane, %c0] : memref<64x4xf32>, vector<4xf32>
    gpu.return
  }
}
