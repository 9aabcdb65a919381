// A load from global memory has ended once its value is stored, even if the barrier that follows does not fence it.
// RUN: run %s -e staged --block 2,1,1 --input 0=2xi32=3
// OUT: 2xi32=6
// RUN: run %s -e in_flight --block 2,1,1 --input 0=2xi32=3
// EXIT: 1
// ERR: data-race
!tile = memref<2xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @staged(%data: memref<2xi32>) workgroup(%tile: !tile) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %peer = arith.xori %t, %c1 : index
    %theirs = memref.load %data[%peer] : memref<2xi32>
    memref.store %theirs, %tile[%peer] : !tile
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    %own = memref.load %tile[%t] : !tile
    %twice = arith.addi %own, %own : i32
    memref.store %twice, %data[%t] : memref<2xi32>
    gpu.return
  }
  gpu.func @in_flight(%data: memref<2xi32>) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %peer = arith.xori %t, %c1 : index
    %theirs = memref.load %data[%peer] : memref<2xi32>
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    memref.store %theirs, %data[%t] : memref<2xi32>
    gpu.return
  }
}
