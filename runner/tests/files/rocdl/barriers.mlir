// AMD's own barrier orders only the memory that was waited for.
// RUN: run %s --block 128 --target gfx942 --input 0=i32=0 --input 1=i1=0
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --target gfx942 --input 0=i32=0 --input 1=i1=1
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --target gfx908 --input 0=i32=0 --input 1=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s --block 128 --target gfx908 --input 0=i32=0 --input 1=i1=1
// OUT: %out: 128xi32=127 126
// RUN: run %s --block 128 --target gfx942 --input 0=i32=1 --input 1=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s --block 128 --target gfx942 --input 0=i32=1 --input 1=i1=1
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --target gfx1201 --input 0=i32=2 --input 1=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s --block 128 --target gfx1201 --input 0=i32=2 --input 1=i1=1
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --input 0=i32=3 --input 1=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s --block 128 --input 0=i32=3 --input 1=i1=1
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 128 --input 0=i32=4 --input 1=i1=0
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
    rocdl.s.barrier
    scf.yield
  }
  case 1 {
    rocdl.s.waitcnt -7937
    rocdl.s.barrier
    scf.yield
  }
  case 2 {
    llvm.fence syncscope("workgroup") release {llvm.mmra = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">}
    rocdl.s.barrier.signal id = -1
    rocdl.s.barrier.wait id = -1
    llvm.fence syncscope("workgroup") acquire {llvm.mmra = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">}
    scf.yield
  }
  case 3 {
    llvm.inline_asm has_side_effects asm_dialect = att ";;;a comment\0As_waitcnt lgkmcnt(0)\0As_barrier", "" : () -> ()
    scf.yield
  }
  case 4 {
    amdgpu.memory_counter_wait ds(0) store(0)
    memref.store %value, %shared[%own] : !shared
    rocdl.s.barrier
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
