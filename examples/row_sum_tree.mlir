// The sums of row_sum.mlir, with a subgroup for each row.
gpu.module @kernels {
  gpu.func @row_sum(%in: memref<4x32xf32>, %out: memref<4xf32>) kernel
      attributes {known_grid_size = array<i32: 4, 1, 1>, known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %row = gpu.block_id x
    %lane = gpu.thread_id x
    %x = memref.load %in[%row, %lane] : memref<4x32xf32>
    %sum = gpu.subgroup_reduce add %x : (f32) -> f32
    %first = arith.cmpi eq, %lane, %c0 : index
    scf.if %first {
      %old = memref.load %out[%row] : memref<4xf32>
      %new = arith.addf %old, %sum : f32
      memref.store %new, %out[%row] : memref<4xf32>
    }
    gpu.return
  }
}
