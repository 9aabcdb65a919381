// Chips' ops under the names that earlier versions of LLVM gave them.

// RUN: run %s -e ballot --block 4 --target sm_80 --expect '0=4xi32=10 10 10 10'
gpu.func @ballot(%out: memref<4xi32>) kernel {
  %tid = gpu.thread_id x
  %members = arith.constant 15 : i32
  %odd = arith.index_cast %tid : index to i1
  %ballot = nvvm.vote.ballot.sync %members, %odd : i32
  memref.store %ballot, %out[%tid] : memref<4xi32>
  gpu.return
}

// Without the wait, the barrier would not order the store before the load.
// RUN: run %s -e waitcnt --block 128 --target gfx942 --input 0=128xi32=0
// LINE: 0 reads 127
gpu.func @waitcnt(%data: memref<128xi32>) kernel {
  %tid = gpu.thread_id x
  %mirror = affine.apply affine_map<(thread) -> (127 - thread)>(%tid)
  %own = arith.index_cast %tid : index to i32
  memref.store %own, %data[%tid] : memref<128xi32>
  rocdl.waitcnt 0
  rocdl.s.barrier
  %value = memref.load %data[%mirror] : memref<128xi32>
  gpu.printf "%d reads %d\n", %own, %value : i32, i32
  gpu.return
}
