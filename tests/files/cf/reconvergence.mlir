// Lanes leave a loop by two exits on different turns, and all meet at the barrier where those paths join.
// RUN: run %s -e meet --block 4 --expect "0=4xi32=-1 102 101 100"
// A lane that returns early misses it.
// RUN: run %s -e leave --block 4
// EXIT: 1
// ERR: barrier-divergence
gpu.module @kernels {
  gpu.func @meet(%out: memref<4xi32>) kernel {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c100 = arith.constant 100 : index
    %none = arith.constant -1 : i32
    %shared = memref.alloc() : memref<4xi32, 3>
    cf.br ^search(%c0 : index)
  ^join(%result: i32):
    memref.store %result, %shared[%t] : memref<4xi32, 3>
    gpu.barrier
    %mirror = arith.subi %c3, %t : index
    %theirs = memref.load %shared[%mirror] : memref<4xi32, 3>
    memref.store %theirs, %out[%t] : memref<4xi32>
    gpu.return
  ^found:
    %narrow = arith.index_cast %marked : index to i32
    cf.br ^join(%narrow : i32)
  ^search(%i: index):
    %over = arith.cmpi sgt, %i, %c2 : index
    cf.cond_br %over, ^join(%none : i32), ^test
  ^test:
    %marked = arith.addi %i, %c100 : index
    %next = arith.addi %i, %c1 : index
    %is_mine = arith.cmpi eq, %i, %t : index
    cf.cond_br %is_mine, ^found, ^search(%next : index)
  }

  gpu.func @leave() kernel {
    %t = gpu.thread_id x
    %lane = arith.index_cast %t : index to i32
    cf.switch %lane : i32, [default: ^stay, 2: ^go]
  ^go:
    gpu.return
  ^stay:
    gpu.barrier
    gpu.return
  }
}
