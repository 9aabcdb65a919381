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
