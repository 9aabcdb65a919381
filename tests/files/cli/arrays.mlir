// Arrays go in and out as literals, files and random values.

// RUN: run %s --block 4 --input '0=2x2xi32=[1 2][3 4]' --input 1=i32=10 --output 2=@%t/out.npy
// OUT: 2x2xi32=[11 12][13 14]
// RUN: run %s --block 4 --input 0=@%t/out.npy --input 1=i32=-1 --expect '2=2x2xi32=10 11 12 13'
// RUN: run %s --block 4
// ERR: chose i32=

// RUN: run %s --block 4 --input 0=2x2xi32=0 --input 1=i32=5 --expect '2=2x2xi32=5 5 9 5'
// EXIT: 1
// ERR: error[mismatch]: 1 of 4 values of %out differs
// ERR: memref.store %sum
// ERR: thread (2, 0, 0) of workgroup (0, 0, 0) stored [1, 0]
// ERR: [1, 0] is 5, and should be 9
// ERR: the largest error is 4
// RUN: run %s --block 3 --input 0=2x2xi32=0 --input 1=i32=5 --expect 2=2x2xi32=5
// EXIT: 1
// OUT: 2x2xi32=[5 5][5 ?]
// ERR: 1 of 4 values of %out were never written
// RUN: run %s --block 4 --input 0=2x2xi32=0 --input 1=i32=5 --expect 2=2x2xi32=6 --atol 1

// RUN: run %s --block 4 --input 0=4xi32=0 --input 1=i32=0
// EXIT: 2
// ERR: its type is 2x2xi32, and the array is 4xi32
// RUN: run %s --block 4 --input 0=2x2xi32=0
// EXIT: 2
// ERR: it needs a value
// ERR: --input 1=i32=1
// RUN: run %s --block 4 --input 3=i32=0
// EXIT: 2
// ERR: has no argument 3
// RUN: run %s --block 4 --input 2x2xi32=0
// EXIT: 2
// ERR: does not say which argument
// RUN: run %s --block 4 --max-memory 20
// EXIT: 3
// ERR: --max-memory
// RUN: run %s --block 4 --max-file-size 1K
// EXIT: 3
// ERR: --max-file-size

gpu.module @kernels {
  gpu.func @shift(%in: memref<2x2xi32>, %by: i32, %out: memref<2x2xi32>) kernel {
    %c2 = arith.constant 2 : index
    %tid = gpu.thread_id x
    %i = arith.divui %tid, %c2 : index
    %j = arith.remui %tid, %c2 : index
    %x = memref.load %in[%i, %j] : memref<2x2xi32>
    %sum = arith.addi %x, %by : i32
    memref.store %sum, %out[%i, %j] : memref<2x2xi32>
    gpu.return
  }
}
