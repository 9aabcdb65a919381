// A load that races is a finding only if its value is used.
// SIM-ONLY: the kernels race
!m = memref<?xi32>

// Each thread reads its neighbour's element, and only the thread that the input names keeps it.
// RUN: run %s -e neighbour --block 4 --input 0=5xi32=1 --input 1=1xi32=9
// RUN: run %s -e neighbour --block 4 --input 0=5xi32=1 --input 1=1xi32=3
// RUN: run %s -e neighbour --block 4 --input 0=5xi32=1 --input 1=1xi32=1
// EXIT: 1
// ERR: data-race
gpu.func @neighbour(%x: !m, %who: !m) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %t = gpu.thread_id x
  %thread = arith.index_cast %t : index to i32
  %next = arith.addi %t, %c1 : index
  %theirs = memref.load %x[%next] : !m
  %keeper = memref.load %who[%c0] : !m
  %keeps = arith.cmpi eq, %keeper, %thread : i32
  %value = arith.select %keeps, %theirs, %seven : i32
  memref.store %value, %x[%t] : !m
  gpu.return
}

// The reads come before their own workgroup's store, but not before the other's, which stores the same.
// RUN: run %s -e before_equal_stores --grid 2 --block 64 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=1xi32=5
// EXIT: 1
// ERR: data-race
gpu.func @before_equal_stores(%x: !m, %out: !m, %who: !m) kernel {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %thread = arith.index_cast %t : index to i32
  %is_t0 = arith.cmpi eq, %t, %c0 : index
  %is_b0 = arith.cmpi eq, %b, %c0 : index
  scf.if %is_b0 {
    %value = memref.load %x[%c0] : !m
    %keeper = memref.load %who[%c0] : !m
    %keeps = arith.cmpi eq, %keeper, %thread : i32
    scf.if %keeps {
      memref.store %value, %out[%c0] : !m
    }
    gpu.barrier
  }
  scf.if %is_t0 {
    memref.store %seven, %x[%c0] : !m
  }
  gpu.return
}

// Lane 1 uses what lane 0 has loaded.
// RUN: run %s -e through_shuffle --block 32 --input 0=1xi32=0 --input 1=1xi32=0
// EXIT: 1
// ERR: data-race
gpu.func @through_shuffle(%x: !m, %out: !m) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %width = arith.constant 32 : i32
  %t = gpu.thread_id x
  %is_t1 = arith.cmpi eq, %t, %c1 : index
  scf.if %is_t1 {
    memref.store %seven, %x[%c0] : !m
  }
  %own = memref.load %x[%c0] : !m
  %first, %valid = gpu.shuffle idx %own, %zero, %width : i32
  scf.if %is_t1 {
    memref.store %first, %out[%c0] : !m
  }
  gpu.return
}

// The race comes after more accesses than shadow memory keeps without a sweep.
// RUN: run %s -e after_long_loop --grid 2 --block 1 --input 0=3xi32=0 --input 1=i64=40000
// EXIT: 1
// ERR: data-race
gpu.func @after_long_loop(%x: !m, %n: index) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %b = gpu.block_id x
  %group = arith.index_cast %b : index to i32
  memref.store %group, %x[%c0] : !m
  %own = arith.addi %b, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    %before = memref.load %x[%own] : !m
    %after = arith.addi %before, %one : i32
    memref.store %after, %x[%own] : !m
  }
  gpu.return
}

// A race tells of the unwritten memory that its load finds.
// RUN: run %s -e finds_unwritten --block 2 --input 0=2xi32 --input 1=2xi32
// EXIT: 1
// ERR: data-race
// ERR: the read also finds unwritten memory
func.func @finds_unwritten(%m: memref<2xi32>, %out: memref<2xi32>) attributes {gpu.kernel} {
  %t = gpu.thread_id x
  %x = affine.load %m[0] : memref<2xi32>
  memref.store %x, %out[%t] : memref<2xi32>
  %one = arith.constant 1 : i32
  memref.store %one, %m[%t] : memref<2xi32>
  return
}

// Each of these loads hides the earlier ones in their sum. The search for uses ends early, and says so.
// RUN: run %s -e long_sum --block 2 --input 0=6xi32=1 --input 1=2xi32
// EXIT: 1
// ERR: this is harmless if the loaded value is unused
func.func @long_sum(%m: memref<6xi32>, %out: memref<2xi32>) attributes {gpu.kernel} {
  %t = gpu.thread_id x
  %x0 = affine.load %m[0] : memref<6xi32>
  %x1 = affine.load %m[1] : memref<6xi32>
  %x2 = affine.load %m[2] : memref<6xi32>
  %x3 = affine.load %m[3] : memref<6xi32>
  %x4 = affine.load %m[4] : memref<6xi32>
  %x5 = affine.load %m[5] : memref<6xi32>
  %s1 = arith.addi %x0, %x1 : i32
  %s2 = arith.addi %s1, %x2 : i32
  %s3 = arith.addi %s2, %x3 : i32
  %s4 = arith.addi %s3, %x4 : i32
  %s5 = arith.addi %s4, %x5 : i32
  memref.store %s5, %out[%t] : memref<2xi32>
  %zeros = arith.constant dense<0> : vector<6xi32>
  affine.vector_store %zeros, %m[0] : memref<6xi32>, vector<6xi32>
  return
}
