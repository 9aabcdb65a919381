// Threads that wait in a loop let the others run, whatever else the loop does.
// SIM-ONLY: a GPU need not run the threads that a spin waits for
!m = memref<?xi32>

// Lane 0 waits for a later workgroup, and the others wait for lane 0 before they shuffle.
// RUN: run %s -e shuffle_after_spin --grid 2 --block 4 --target sm_80 --input 0=1xi32=0 --input 1=4xi32=9
// OUT: 4xi32=4 4 4 4
gpu.func @shuffle_after_spin(%flag: !m, %out: !m) kernel {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %width = arith.constant 32 : i32
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %is_t0 = arith.cmpi eq, %t, %c0 : index
  %is_b0 = arith.cmpi eq, %b, %c0 : index
  scf.if %is_b0 {
    %own = scf.if %is_t0 -> i32 {
      %last = scf.while : () -> i32 {
        %seen = memref.atomic_rmw addi %zero, %flag[%c0] : (i32, !m) -> i32
        %waits = arith.cmpi eq, %seen, %zero : i32
        scf.condition(%waits) %seen : i32
      } do {
      ^bb0(%unused: i32):
        scf.yield
      }
      scf.yield %last : i32
    } else {
      scf.yield %zero : i32
    }
    %first, %valid = gpu.shuffle idx %own, %zero, %width : i32
    memref.store %first, %out[%t] : !m
  } else {
    %before = memref.atomic_rmw addi %one, %flag[%c0] : (i32, !m) -> i32
  }
  gpu.return
}

// RUN: run %s -e barrier_in_spin --grid 2 --block 64 --subgroup-size 32 --input 0=1xi32=0
// OUT: 1xi32=64
gpu.func @barrier_in_spin(%flag: !m) kernel {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %is_b0 = arith.cmpi eq, %b, %c0 : index
  %is_low = arith.cmpi ult, %t, %c32 : index
  scf.if %is_b0 {
    scf.while : () -> () {
      scf.if %is_low {
        rocdl.s.barrier
      } else {
        rocdl.s.barrier
      }
      %seen = memref.atomic_rmw addi %zero, %flag[%c0] : (i32, !m) -> i32
      %waits = arith.cmpi eq, %seen, %zero : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
  } else {
    %before = memref.atomic_rmw addi %one, %flag[%c0] : (i32, !m) -> i32
  }
  gpu.return
}

// Unoptimised code keeps the polled value on the stack.
// RUN: run %s -e through_private_memory --grid 2 --block 1 --input 0=1xi32=0
// OUT: 1xi32=1
gpu.func @through_private_memory(%flag: !m) kernel {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %b = gpu.block_id x
  %is_b0 = arith.cmpi eq, %b, %c0 : index
  %slot = memref.alloca() : memref<i32, #gpu.address_space<private>>
  scf.if %is_b0 {
    scf.while : () -> () {
      %seen = memref.atomic_rmw addi %zero, %flag[%c0] : (i32, !m) -> i32
      memref.store %seen, %slot[] : memref<i32, #gpu.address_space<private>>
      %kept = memref.load %slot[] : memref<i32, #gpu.address_space<private>>
      %waits = arith.cmpi eq, %kept, %zero : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
  } else {
    %before = memref.atomic_rmw addi %one, %flag[%c0] : (i32, !m) -> i32
  }
  gpu.return
}

// A lock for each lane needs independent thread scheduling.
// RUN: run %s -e lock_for_each_lane --grid 2 --block 40 --target sm_70 --input 0=1xi32=0 --input 1=1xi32=0
// OUT: 1xi32=80
// RUN: run %s -e lock_for_each_lane --grid 2 --block 40 --target sm_60 --input 0=1xi32=0 --input 1=1xi32=0
// EXIT: 1
// ERR: hang
gpu.func @lock_for_each_lane(%lock: !llvm.ptr, %count: !m) kernel {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.while : () -> () {
    %old = llvm.atomicrmw xchg %lock, %one acquire : !llvm.ptr, i32
    %waits = arith.cmpi ne, %old, %zero : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  %before = memref.load %count[%c0] : !m
  %after = arith.addi %before, %one : i32
  memref.store %after, %count[%c0] : !m
  llvm.store %zero, %lock atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  gpu.return
}

// Every thread reads a sum that all have added to, after a barrier of the whole grid.
// RUN: run %s -e grid_barrier --grid 64 --block 128 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=8192xi32
// OUT: min 8192, max 8192
gpu.func @grid_barrier(%arrived: !llvm.ptr, %sum: !m, %out: !m) kernel {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %t = gpu.thread_id x
  %is_t0 = arith.cmpi eq, %t, %c0 : index
  %before = memref.atomic_rmw addi %one, %sum[%c0] : (i32, !m) -> i32
  gpu.barrier
  %groups = gpu.grid_dim x
  %all = arith.index_cast %groups : index to i32
  scf.if %is_t0 {
    %ticket = llvm.atomicrmw add %arrived, %one acq_rel : !llvm.ptr, i32
    scf.while : () -> () {
      %seen = llvm.load %arrived atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
      %waits = arith.cmpi ult, %seen, %all : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
  }
  gpu.barrier
  %total = memref.load %sum[%c0] : !m
  %id = gpu.global_id x
  memref.store %total, %out[%id] : !m
  gpu.return
}
