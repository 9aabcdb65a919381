// AMD's own barrier orders only the memory that was waited for. In each kernel a thread writes its number to both
// memories, passes a barrier, and reads another subgroup's from the memory that the first argument picks.
!shared = memref<128xi32, #gpu.address_space<workgroup>>
!global = memref<128xi32>

func.func @write_shared(%shared: !shared) {
  %own = gpu.thread_id x
  %value = arith.index_cast %own : index to i32
  memref.store %value, %shared[%own] : !shared
  return
}

func.func @write(%shared: !shared, %global: !global) {
  func.call @write_shared(%shared) : (!shared) -> ()
  %own = gpu.thread_id x
  %value = arith.index_cast %own : index to i32
  memref.store %value, %global[%own] : !global
  return
}

func.func @read(%from_global: i1, %shared: !shared, %global: !global, %out: !global) {
  %last = arith.constant 127 : index
  %own = gpu.thread_id x
  %other = arith.subi %last, %own : index
  %seen = scf.if %from_global -> i32 {
    %read = memref.load %global[%other] : !global
    scf.yield %read : i32
  } else {
    %read = memref.load %shared[%other] : !shared
    scf.yield %read : i32
  }
  memref.store %seen, %out[%own] : !global
  return
}

// RUN: run %s -e bare --block 128 --target gfx942 --input 0=i1=0
// EXIT: 1
// ERR: data-race
// RUN: run %s -e bare --block 128 --target gfx908 --input 0=i1=1
// OUT: %out: 128xi32=127 126
gpu.func @bare(%from_global: i1, %global: !global, %out: !global) workgroup(%shared: !shared) kernel {
  func.call @write(%shared, %global) : (!shared, !global) -> ()
  rocdl.s.barrier
  func.call @read(%from_global, %shared, %global, %out) : (i1, !shared, !global, !global) -> ()
  gpu.return
}

// RUN: run %s -e counted --block 128 --target gfx942 --input 0=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s -e counted --block 128 --target gfx942 --input 0=i1=1
// EXIT: 1
// ERR: data-race
gpu.func @counted(%from_global: i1, %global: !global, %out: !global) workgroup(%shared: !shared) kernel {
  func.call @write(%shared, %global) : (!shared, !global) -> ()
  rocdl.s.waitcnt -7937
  rocdl.s.barrier
  func.call @read(%from_global, %shared, %global, %out) : (i1, !shared, !global, !global) -> ()
  gpu.return
}

// RUN: run %s -e fenced --block 128 --target gfx1201 --input 0=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s -e fenced --block 128 --target gfx1201 --input 0=i1=1
// EXIT: 1
// ERR: data-race
gpu.func @fenced(%from_global: i1, %global: !global, %out: !global) workgroup(%shared: !shared) kernel {
  func.call @write(%shared, %global) : (!shared, !global) -> ()
  llvm.fence syncscope("workgroup") release {llvm.mmra = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">}
  rocdl.s.barrier.signal id = -1
  rocdl.s.barrier.wait id = -1
  llvm.fence syncscope("workgroup") acquire {llvm.mmra = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">}
  func.call @read(%from_global, %shared, %global, %out) : (i1, !shared, !global, !global) -> ()
  gpu.return
}

// RUN: run %s -e assembly --block 128 --target gfx90a --input 0=i1=0
// OUT: %out: 128xi32=127 126
// RUN: run %s -e assembly --block 128 --target gfx90a --input 0=i1=1
// EXIT: 1
// ERR: data-race
gpu.func @assembly(%from_global: i1, %global: !global, %out: !global) workgroup(%shared: !shared) kernel {
  func.call @write(%shared, %global) : (!shared, !global) -> ()
  llvm.inline_asm has_side_effects asm_dialect = att ";;;a comment\0As_waitcnt lgkmcnt(0)\0As_barrier", "" : () -> ()
  func.call @read(%from_global, %shared, %global, %out) : (i1, !shared, !global, !global) -> ()
  gpu.return
}

// RUN: run %s -e too_early --block 128 --target gfx942 --input 0=i1=0
// EXIT: 1
// ERR: data-race
// RUN: run %s -e too_early --block 128 --target gfx942 --input 0=i1=1
// OUT: %out: 128xi32=127 126
gpu.func @too_early(%from_global: i1, %global: !global, %out: !global) workgroup(%shared: !shared) kernel {
  func.call @write(%shared, %global) : (!shared, !global) -> ()
  amdgpu.memory_counter_wait ds(0) store(0)
  func.call @write_shared(%shared) : (!shared) -> ()
  rocdl.s.barrier
  func.call @read(%from_global, %shared, %global, %out) : (i1, !shared, !global, !global) -> ()
  gpu.return
}
