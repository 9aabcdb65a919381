// Transposes a matrix through tiles in workgroup memory, and forgets the barrier between filling a tile and reading it.
//
//   warpcheck run examples/transpose_race.mlir
!tile = memref<16x17xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @transpose(%in: memref<32x48xf32>, %out: memref<48x32xf32>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>, known_grid_size = array<i32: 3, 2, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %column = gpu.global_id x
    %row = gpu.global_id y
    %value = memref.load %in[%row, %column] : memref<32x48xf32>
    memref.store %value, %tile[%y, %x] : !tile

    %mirrored = memref.load %tile[%x, %y] : !tile
    %skew = arith.subi %y, %x : index
    %new_row = arith.addi %column, %skew : index
    %new_column = arith.subi %row, %skew : index
    memref.store %mirrored, %out[%new_row, %new_column] : memref<48x32xf32>
    gpu.return
  }
}
