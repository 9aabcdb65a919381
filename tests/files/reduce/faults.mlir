// The race is between two iterations. Without the barrier in the loop there would be another, between the same ops.
// RUN: reduce %s -e across_iterations --block 8 --grid 4 -o %t/race.mlir
// OUT: it keeps this data-race
// OUT: --grid 1,1,1 is enough
// RUN: run %t/race.mlir --block 8 --grid 4
// EXIT: 1
// ERR: reads element 1 of %tile in workgroup memory and thread (1, 0, 0) of workgroup (0, 0, 0) writes it

// RUN: reduce %s -e in_branches --block 8 --input 0=8xi32=1 --input 1=4xi32=0 -o %t/bounds.mlir
// OUT: 8 of 62 lines are left
// OUT: it keeps this out-of-bounds
// RUN: run %t/bounds.mlir --block 8 --input 0=8xi32=1 --input 1=4xi32=0
// EXIT: 1
// ERR: out-of-bounds

// RUN: reduce %s -e across_iterations --block 8 --grid 1 --checks out-of-bounds -o %t/none.mlir
// EXIT: 2
// ERR: has no finding to keep
// RUN: reduce %s -e in_branches --block 8 -o %s
// EXIT: 2
// ERR: names an input
!tile = memref<8xi32, 3>
gpu.module @kernels {
  gpu.func @across_iterations(%in: memref<4x8xi32>, %out: memref<4x8xi32>) workgroup(%tile: !tile) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    %b = gpu.block_id x
    %peer = arith.xori %t, %c1 : index
    %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%before = %zero) -> i32 {
      %own = memref.load %in[%i, %t] : memref<4x8xi32>
      %square = arith.muli %own, %own : i32
      memref.store %square, %tile[%t] : !tile
      gpu.barrier
      %theirs = memref.load %tile[%peer] : !tile
      %after = arith.addi %before, %theirs : i32
      scf.yield %after : i32
    }
    %twice = arith.addi %sum, %sum : i32
    memref.store %twice, %out[%b, %t] : memref<4x8xi32>
    gpu.return
  }
  gpu.func @in_branches(%in: memref<?xi32>, %out: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    %value = memref.load %in[%t] : memref<?xi32>
    %is_late = arith.cmpi uge, %t, %c2 : index
    cf.cond_br %is_late, ^store(%value : i32), ^end
  ^store(%stored: i32):
    scf.for %i = %c0 to %c1 step %c1 {
      %at = arith.addi %t, %i : index
      scf.if %is_late {
        memref.store %stored, %out[%at] : memref<?xi32>
      }
    }
    cf.br ^end
  ^end:
    gpu.return
  }
}
