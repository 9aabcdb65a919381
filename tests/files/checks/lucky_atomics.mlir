// The reader goes on whatever it has acquired, so only luck orders it after the writer.
// SIM-ONLY: the kernels race
!m = memref<?xi32>

// RUN: run %s -e later_workgroup --grid 2 --block 1 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=2xi32=0
// EXIT: 1
// ERR: data-race
gpu.func @later_workgroup(%flag: !llvm.ptr, %x: !m, %out: !m) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %b = gpu.block_id x
  %is_b0 = arith.cmpi eq, %b, %c0 : index
  %reads = arith.cmpi ne, %b, %c0 : index
  scf.if %is_b0 {
    memref.store %seven, %x[%c0] : !m
    llvm.store %one, %flag atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  }
  scf.if %reads {
    %seen = llvm.load %flag atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
    %is_early = arith.cmpi eq, %seen, %zero : i32
    scf.if %is_early {
      memref.store %one, %out[%c1] : !m
    }
    %value = memref.load %x[%c0] : !m
    memref.store %value, %out[%c0] : !m
  }
  gpu.return
}

// RUN: run %s -e later_subgroup --block 64 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=2xi32=0
// EXIT: 1
// ERR: data-race
gpu.func @later_subgroup(%flag: !llvm.ptr, %x: !m, %out: !m) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %t = gpu.thread_id x
  %is_t0 = arith.cmpi eq, %t, %c0 : index
  %is_t32 = arith.cmpi eq, %t, %c32 : index
  scf.if %is_t0 {
    memref.store %seven, %x[%c0] : !m
    llvm.store %one, %flag atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  }
  scf.if %is_t32 {
    %seen = llvm.load %flag atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
    %is_early = arith.cmpi eq, %seen, %zero : i32
    scf.if %is_early {
      memref.store %one, %out[%c1] : !m
    }
    %value = memref.load %x[%c0] : !m
    memref.store %value, %out[%c0] : !m
  }
  gpu.return
}

// RUN: run %s -e earlier_subgroup --block 64 --input 0=1xi32=0 --input 1=1xi32=0 --input 2=2xi32=0
// EXIT: 1
// ERR: data-race
gpu.func @earlier_subgroup(%flag: !llvm.ptr, %x: !m, %out: !m) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %t = gpu.thread_id x
  %is_t0 = arith.cmpi eq, %t, %c0 : index
  %is_t32 = arith.cmpi eq, %t, %c32 : index
  scf.if %is_t32 {
    memref.store %seven, %x[%c0] : !m
    llvm.store %one, %flag atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  }
  scf.if %is_t0 {
    %seen = llvm.load %flag atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
    %is_early = arith.cmpi eq, %seen, %zero : i32
    scf.if %is_early {
      memref.store %one, %out[%c1] : !m
    }
    %value = memref.load %x[%c0] : !m
    memref.store %value, %out[%c0] : !m
  }
  gpu.return
}
