// RUN: warpcheck run %s --block 4 --input "0=4xi32=1 2 3 4" | FileCheck %s
// CHECK: 4xi32=4 3 2 1

gpu.module @kernels {
  gpu.func @reverse(%in: memref<4xi32>, %out: memref<4xi32>) kernel {
    %c3 = arith.constant 3 : index
    %tid = gpu.thread_id x
    %mirror = arith.subi %c3, %tid : index
    %x = memref.load %in[%mirror] : memref<4xi32>
    memref.store %x, %out[%tid] : memref<4xi32>
    gpu.return
  }
}
