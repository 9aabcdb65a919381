// SIM-ONLY: WGSL has no barrier for a part of a workgroup.

// Warp 0 produces and only arrives. Warp 1 waits for it at the barrier that the argument names. Warp 2 takes no part.
// RUN: run %s -e handover --block 96 --input 1=i32=1 --input 2=i32=64 --expect 0=32xi32=7
// RUN: run %s -e handover --block 96 --input 1=i32=2 --input 2=i32=64
// EXIT: 1
// ERR: error[hang]
// RUN: run %s -e handover --block 96 --input 1=i32=16 --input 2=i32=64
// EXIT: 1
// ERR: there is no barrier 16
// RUN: run %s -e handover --block 96 --input 1=i32=1 --input 2=i32=48
// EXIT: 1
// ERR: a barrier's thread count, 48, is not a multiple of the warp's size
gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
  gpu.func @handover(%out: memref<32xi32>, %id: i32, %threads: i32) workgroup(%tile: memref<32xi32, 3>) kernel {
    %one = arith.constant 1 : i32
    %seven = arith.constant 7 : i32
    %warp = gpu.subgroup_id : index
    %lane = gpu.lane_id
    scf.index_switch %warp
    case 0 {
      memref.store %seven, %tile[%lane] : memref<32xi32, 3>
      nvvm.barrier.arrive id = %one number_of_threads = %threads
      scf.yield
    }
    case 1 {
      nvvm.barrier id = %id number_of_threads = %threads
      %x = memref.load %tile[%lane] : memref<32xi32, 3>
      memref.store %x, %out[%lane] : memref<32xi32>
      scf.yield
    }
    default {
    }
    gpu.return
  }

  // Each half of the warp names itself, and so is ordered only with itself.
  // RUN: run %s -e halves --block 32 --input 1=i64=1 --expect 0=32xi32=16
  // RUN: run %s -e halves --block 32 --input 1=i64=16
  // EXIT: 1
  // ERR: error[data-race]
  gpu.func @halves(%out: memref<32xi32>, %distance: index) workgroup(%tile: memref<32xi32, 3>) kernel {
    %c16 = arith.constant 16 : index
    %one = arith.constant 1 : i32
    %low = arith.constant 0xFFFF : i32
    %high = arith.constant 0xFFFF0000 : i32
    %lane = gpu.lane_id
    %is_low = arith.cmpi ult, %lane, %c16 : index
    %mask = arith.select %is_low, %low, %high : i32
    %count = nvvm.redux.sync add %one, %mask : i32 -> i32
    memref.store %count, %tile[%lane] : memref<32xi32, 3>
    nvvm.bar.warp.sync %mask : i32
    %peer = arith.xori %lane, %distance : index
    %x = memref.load %tile[%peer] : memref<32xi32, 3>
    memref.store %x, %out[%lane] : memref<32xi32>
    gpu.return
  }

  // RUN: run %s -e outside --block 32
  // EXIT: 1
  // ERR: error[undefined-behavior]: lane 8 is not in its own member mask, 0xff
  gpu.func @outside() kernel {
    %mask = arith.constant 0xFF : i32
    %true = arith.constant true
    %votes = nvvm.vote.sync ballot %mask, %true -> i32
    gpu.return
  }
}
