// Threads may store one value to one place, but not a value that another has replaced.
// RUN: run %s -e same --grid 2,1,1 --block 4,1,1
// OUT: 1xi32=5
// RUN: run %s -e different --grid 2,1,1 --block 4,1,1
// EXIT: 1
// ERR: data-race
// ERR: they store different values
// RUN: run %s -e replaced --grid 2,1,1 --block 4,1,1
// EXIT: 1
// ERR: data-race
gpu.module @kernels {
  gpu.func @same(%out: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c5 = arith.constant 5 : i32
    %c6 = arith.constant 6 : i32
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    memref.store %c5, %out[%c0] : memref<1xi32>
    memref.store %c5, %out[%c0] : memref<1xi32>
    gpu.return
  }
  gpu.func @different(%out: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c5 = arith.constant 5 : i32
    %c6 = arith.constant 6 : i32
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    memref.store %own, %out[%c0] : memref<1xi32>
    gpu.return
  }
  gpu.func @replaced(%out: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c5 = arith.constant 5 : i32
    %c6 = arith.constant 6 : i32
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    memref.store %c5, %out[%c0] : memref<1xi32>
    memref.store %c6, %out[%c0] : memref<1xi32>
    gpu.return
  }
}
