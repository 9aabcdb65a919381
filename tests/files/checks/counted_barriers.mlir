// Whole subgroups may meet at different barriers of the target's own, but none may stay away.
// SIM-ONLY: WGSL's barriers must be the same for the whole workgroup
// RUN: run %s -e paired --block 4,1,1 --subgroup-size 2
// OUT: 4xi32=2 3 0 1
// RUN: run %s -e unpaired --block 4,1,1 --subgroup-size 2
// EXIT: 1
// ERR: barrier-divergence
gpu.module @kernels {
  gpu.func @paired(%out: memref<4xi32>)
      workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    %peer = arith.xori %t, %c2 : index
    %early = arith.cmpi ult, %t, %c2 : index
    memref.store %own, %tile[%t] : memref<4xi32, #gpu.address_space<workgroup>>
    scf.if %early {
      llvm.fence syncscope("workgroup") release
      rocdl.s.barrier
    } else {
      llvm.fence syncscope("workgroup") release
      rocdl.s.barrier
    }
    llvm.fence syncscope("workgroup") acquire
    %got = memref.load %tile[%peer] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %got, %out[%t] : memref<4xi32>
    gpu.return
  }
  gpu.func @unpaired(%out: memref<4xi32>)
      workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    %peer = arith.xori %t, %c2 : index
    %early = arith.cmpi ult, %t, %c2 : index
    memref.store %own, %tile[%t] : memref<4xi32, #gpu.address_space<workgroup>>
    scf.if %early {
      llvm.fence syncscope("workgroup") release
      rocdl.s.barrier
    } else {
    }
    llvm.fence syncscope("workgroup") acquire
    %got = memref.load %tile[%peer] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %got, %out[%t] : memref<4xi32>
    gpu.return
  }
}
