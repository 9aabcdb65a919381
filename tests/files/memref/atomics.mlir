// RUN: run %s --grid 2 --block 40 --input 0=2xi32=0 --input 1=f32=1 --input 2=1xf32=0 --expect "0=2xi32=1560 39" --expect 2=1xf32=80
gpu.module @kernels {
  gpu.func @count(%ints: memref<2xi32>, %step: f32, %floats: memref<1xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %lane = arith.index_cast %t : index to i32
    %sum = memref.atomic_rmw addi %lane, %ints[%c0] : (i32, memref<2xi32>) -> i32
    %most = memref.atomic_rmw maxs %lane, %ints[%c1] : (i32, memref<2xi32>) -> i32
    %old = memref.generic_atomic_rmw %floats[%c0] : memref<1xf32> {
    ^bb0(%current: f32):
      %next = arith.addf %current, %step : f32
      memref.atomic_yield %next : f32
    }
    gpu.return
  }
}
