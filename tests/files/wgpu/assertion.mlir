// A failed assertion is a finding on an adapter too, and stops the workgroup before its store.
// RUN: run %s --backend gpu --input '0=4xi32=1 0 0 4'
// EXIT: 1
// OUT: 4xi32=1 0 0 4
// ERR: a count is zero
// RUN: run %s --input '0=4xi32=1 2 3 4' --expect '0=4xi32=0 1 2 3'
gpu.module @kernels {
  gpu.func @count_down(%counts: memref<4xi32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %one = arith.constant 1 : i32
    %thread = gpu.thread_id x
    %count = memref.load %counts[%thread] : memref<4xi32>
    %has_some = arith.cmpi sge, %count, %one : i32
    cf.assert %has_some, "a count is zero"
    %less = arith.subi %count, %one : i32
    memref.store %less, %counts[%thread] : memref<4xi32>
    gpu.return
  }
}
