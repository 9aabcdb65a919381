// RUN: run %s -e returned
// EXIT: 1
// ERR: error[undefined-behavior]
// ERR: %box
llvm.func @boxed(%x: i32) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i32) : i32
  %box = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %box : i32, !llvm.ptr
  llvm.return %box : !llvm.ptr
}
llvm.func @returned() attributes {nvvm.kernel} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %box = llvm.call @boxed(%one) : (i32) -> !llvm.ptr
  llvm.store %one, %box : i32, !llvm.ptr
  llvm.return
}

// RUN: run %s -e scope --input 0=i32=1
// EXIT: 1
// ERR: error[undefined-behavior]
// ERR: %box
func.func @scope(%x: i32) -> i32 {
  %escaped = memref.alloca_scope -> (memref<i32>) {
    %box = memref.alloca() : memref<i32>
    memref.store %x, %box[] : memref<i32>
    memref.alloca_scope.return %box : memref<i32>
  }
  %y = memref.load %escaped[] : memref<i32>
  return %y : i32
}

// Each call has an allocation of its own.
// RUN: run %s -e in_a_loop --input 0=3xi32=0
// OUT: 0 1 2
func.func private @through_memory(%x: i32) -> i32 {
  %box = memref.alloca() : memref<i32>
  memref.store %x, %box[] : memref<i32>
  %y = memref.load %box[] : memref<i32>
  return %y : i32
}
func.func @in_a_loop(%out: memref<3xi32>) attributes {gpu.kernel} {
  affine.for %i = 0 to 3 {
    %x = arith.index_cast %i : index to i32
    %y = func.call @through_memory(%x) : (i32) -> i32
    affine.store %y, %out[%i] : memref<3xi32>
  }
  return
}

// RUN: run %s -e ended --input 0=1xi32=0
// EXIT: 1
// ERR: error[uninitialized]
llvm.func @ended(%out: !llvm.ptr) attributes {nvvm.kernel} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %box = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %one, %box : i32, !llvm.ptr
  llvm.intr.lifetime.end %box : !llvm.ptr
  %x = llvm.load %box : !llvm.ptr -> i32
  llvm.store %x, %out : i32, !llvm.ptr
  llvm.return
}

// An allocation in a branch or a loop lives until its function returns, and no longer.
// RUN: run %s -e nested --input 0=3xi32=0 --input 1=i1=0
// OUT: 0 1 2
// RUN: run %s -e nested_in_a_kernel --block 3 --input 0=3xi32=0 --input 1=i1=0
// OUT: 0 1 2
// RUN: run %s -e nested --input 0=3xi32=0 --input 1=i1=1
// EXIT: 1
// ERR: error[undefined-behavior]
// ERR: %box
// RUN: run %s -e nested_in_a_kernel --block 3 --input 0=3xi32=0 --input 1=i1=1
// EXIT: 1
// ERR: error[undefined-behavior]
// ERR: %box
func.func private @box_if_zero(%out: memref<3xi32>, %i: index) -> memref<3xi32> {
  %c0 = arith.constant 0 : index
  %is_zero = arith.cmpi eq, %i, %c0 : index
  %place = scf.if %is_zero -> memref<3xi32> {
    %box = memref.alloca() : memref<3xi32>
    scf.yield %box : memref<3xi32>
  } else {
    scf.yield %out : memref<3xi32>
  }
  %x = arith.index_cast %i : index to i32
  memref.store %x, %place[%i] : memref<3xi32>
  return %place : memref<3xi32>
}
func.func private @use_late(%out: memref<3xi32>, %i: index, %is_late: i1) {
  %place = func.call @box_if_zero(%out, %i) : (memref<3xi32>, index) -> memref<3xi32>
  scf.if %is_late {
    %zero = arith.constant 0 : i32
    memref.store %zero, %place[%i] : memref<3xi32>
  }
  return
}
func.func @nested(%out: memref<3xi32>, %is_late: i1) {
  affine.for %i = 0 to 3 {
    func.call @use_late(%out, %i, %is_late) : (memref<3xi32>, index, i1) -> ()
  }
  return
}
func.func @nested_in_a_kernel(%out: memref<3xi32>, %is_late: i1) attributes {gpu.kernel} {
  %t = gpu.thread_id x
  affine.for %turn = 0 to 40 {
    func.call @use_late(%out, %t, %is_late) : (memref<3xi32>, index, i1) -> ()
  }
  return
}
