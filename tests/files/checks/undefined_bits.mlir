// Undefined values are followed bit by bit.
// SIM-ONLY: the kernels read unwritten memory
!m = memref<?xi32>

// An atomic `or` defines only the bits that it sets.
// RUN: run %s -e atomic_or --block 4 --input 0=4xi32=0 --input 1=i32=1
// OUT: 4xi32=1 1 1 1
// RUN: run %s -e atomic_or --block 4 --input 0=4xi32=0 --input 1=i32=3
// EXIT: 1
// ERR: uninitialized
gpu.func @atomic_or(%out: !m, %mask: i32) workgroup(%flags: memref<4xi32, 3>) kernel {
  %one = arith.constant 1 : i32
  %t = gpu.thread_id x
  %old = memref.atomic_rmw ori %one, %flags[%t] : (i32, memref<4xi32, 3>) -> i32
  %all = memref.load %flags[%t] : memref<4xi32, 3>
  %some = arith.andi %all, %mask : i32
  memref.store %some, %out[%t] : !m
  gpu.return
}
