// A small kernel for each kind of finding.
//
//   warpcheck run examples/faults.mlir --block 4 -e race
!tile = memref<4xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @race(%out: memref<4xi32>) workgroup(%tile: !tile) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    memref.store %own, %tile[%t] : !tile
    %peer = arith.xori %t, %c1 : index
    %theirs = memref.load %tile[%peer] : !tile
    memref.store %theirs, %out[%t] : memref<4xi32>
    gpu.return
  }

  gpu.func @divergence() kernel {
    %c3 = arith.constant 3 : index
    %t = gpu.thread_id x
    %has_work = arith.cmpi ult, %t, %c3 : index
    scf.if %has_work {
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @bounds(%out: memref<2x3xi32>) kernel {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    memref.store %zero, %out[%c0, %t] : memref<2x3xi32>
    gpu.return
  }

  gpu.func @unwritten(%out: memref<4xi32>) workgroup(%tile: !tile) kernel {
    %t = gpu.thread_id x
    %left_over = memref.load %tile[%t] : !tile
    %twice = arith.addi %left_over, %left_over : i32
    memref.store %twice, %out[%t] : memref<4xi32>
    gpu.return
  }

  gpu.func @division(%out: memref<4xi32>) kernel {
    %c12 = arith.constant 12 : i32
    %t = gpu.thread_id x
    %count = arith.index_cast %t : index to i32
    %share = arith.divsi %c12, %count : i32
    memref.store %share, %out[%t] : memref<4xi32>
    gpu.return
  }

  gpu.func @hang() workgroup(%flags: !tile) kernel {
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    memref.store %zero, %flags[%t] : !tile
    scf.while : () -> () {
      %flag = memref.atomic_rmw addi %zero, %flags[%t] : (i32, !tile) -> i32
      %unset = arith.cmpi eq, %flag, %zero : i32
      scf.condition(%unset)
    } do {
      scf.yield
    }
    gpu.return
  }

  gpu.func @assertion() kernel {
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    %fits = arith.cmpi ult, %t, %c2 : index
    cf.assert %fits, "at most two threads"
    gpu.return
  }
}
