// A barrier orders only the memory that it fences.
// RUN: run %s --block 128 --input 0=i32=0 --input 1=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s --block 128 --input 0=i32=0 --input 1=i1=1
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --input 0=i32=1 --input 1=i1=0
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --input 0=i32=1 --input 1=i1=1
// OUT: %out: 128xi32=127 126
// RUN: run %s --block 128 --input 0=i32=2 --input 1=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s --block 128 --input 0=i32=2 --input 1=i1=1
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --input 0=i32=3 --input 1=i1=0
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --input 0=i32=3 --input 1=i1=1
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --input 0=i32=4 --input 1=i1=1
// OUT: %out: 128xi32=127 126
!shared = memref<128xi32, #gpu.address_space<workgroup>>

// Each thread writes its number to both memories, passes a barrier, and reads another subgroup's from one of them.
gpu.func @exchange(%kind: i32, %from_global: i1, %global: memref<128xi32>, %out: memref<128xi32>)
    workgroup(%shared: !shared) kernel {
  %last = arith.constant 127 : index
  %own = gpu.thread_id x
  %other = arith.subi %last, %own : index
  %value = arith.index_cast %own : index to i32
  memref.store %value, %shared[%own] : !shared
  memref.store %value, %global[%own] : memref<128xi32>
  %case = arith.index_cast %kind : i32 to index
  scf.index_switch %case
  case 0 {
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    scf.yield
  }
  case 1 {
    gpu.barrier memfence [#gpu.address_space<global>]
    scf.yield
  }
  case 2 {
    amdgpu.lds_barrier
    scf.yield
  }
  case 3 {
    gpu.barrier scope <subgroup>
    scf.yield
  }
  case 4 {
    nvvm.barrier
    scf.yield
  }
  default {
  }
  %seen = scf.if %from_global -> i32 {
    %read = memref.load %global[%other] : memref<128xi32>
    scf.yield %read : i32
  } else {
    %read = memref.load %shared[%other] : !shared
    scf.yield %read : i32
  }
  memref.store %seen, %out[%own] : memref<128xi32>
  gpu.return
}
