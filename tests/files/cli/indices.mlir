// Random integers are valid where the kernel uses them as indices, divisors or shifts.
// RUN: run %s --block 16
// RUN: run %s --block 16 --seed 1
// RUN: compare %s %s --block 16
gpu.module @kernels {
  gpu.func @scatter(%to: memref<16xi32>, %by: memref<16xi32>, %shift: memref<16xi32>, %out: memref<20xi32>) kernel {
    %tid = gpu.thread_id x
    %big = arith.constant 100000 : i32
    %place = memref.load %to[%tid] : memref<16xi32>
    %divisor = memref.load %by[%tid] : memref<16xi32>
    %amount = memref.load %shift[%tid] : memref<16xi32>
    %quotient = arith.divsi %big, %divisor : i32
    %x = arith.shli %quotient, %amount : i32
    %i = arith.index_cast %place : i32 to index
    memref.store %x, %out[%i] : memref<20xi32>
    gpu.return
  }
}
