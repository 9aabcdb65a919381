// More workgroups than one dispatch can have, each of which must run once.
// RUN: run %s --grid 70000,2 --input 0=2xi32=0 --expect '0=2xi32=-1845002296 -1845002296'
gpu.module @kernels {
  gpu.func @sum_ids(%sums: memref<2xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = gpu.block_id x
    %y = gpu.block_id y
    %id = arith.index_cast %x : index to i32
    %old = memref.atomic_rmw addi %id, %sums[%y] : (i32, memref<2xi32>) -> i32
    gpu.return
  }
}
