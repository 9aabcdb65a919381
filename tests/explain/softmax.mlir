// A subgroup for each row, which sums in clusters of 8 and then by two shuffles.
gpu.module @kernels {
  gpu.func @softmax(%in: memref<2x32xf32>, %out: memref<2x32xf32>) kernel
      attributes {known_grid_size = array<i32: 2, 1, 1>, known_block_size = array<i32: 32, 1, 1>} {
    %c8 = arith.constant 8 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %scale = arith.constant 0.125 : f32
    %row = gpu.block_id x
    %lane = gpu.thread_id x
    %x = memref.load %in[%row, %lane] : memref<2x32xf32>
    %scaled = arith.mulf %x, %scale : f32
    %weight = math.exp %scaled : f32
    %eighth = gpu.subgroup_reduce add %weight cluster(size = 8) : (f32) -> f32
    %near, %found = gpu.shuffle xor %eighth, %c8, %c32 : f32
    %half = arith.addf %eighth, %near : f32
    %far, %found_again = gpu.shuffle xor %half, %c16, %c32 : f32
    %total = arith.addf %half, %far : f32
    %share = arith.divf %weight, %total : f32
    memref.store %share, %out[%row, %lane] : memref<2x32xf32>
    gpu.return
  }
}
