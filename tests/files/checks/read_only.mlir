// RUN: run %s -e table
// EXIT: 1
// ERR: error[undefined-behavior]
// ERR: @weights
memref.global "private" constant @weights : memref<2xi32> = dense<[1, 2]>
func.func @table() {
  %m = memref.get_global @weights : memref<2xi32>
  %x = affine.load %m[0] : memref<2xi32>
  affine.store %x, %m[1] : memref<2xi32>
  return
}

// RUN: run %s -e global
// EXIT: 1
// ERR: error[undefined-behavior]
// ERR: @limit
llvm.mlir.global internal constant @limit(3 : i32) : i32
llvm.func @global() attributes {nvvm.kernel} {
  %p = llvm.mlir.addressof @limit : !llvm.ptr
  %one = llvm.mlir.constant(1 : i32) : i32
  %old = llvm.atomicrmw add %p, %one monotonic : !llvm.ptr, i32
  llvm.return
}

// RUN: run %s -e argument --input 0=1xi32=0
// EXIT: 1
// ERR: error[undefined-behavior]
// ERR: %in
llvm.func @argument(%in: !llvm.ptr {llvm.readonly}) attributes {nvvm.kernel} {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.store %one, %in : i32, !llvm.ptr
  llvm.return
}

// RUN: run %s -e space --input 0=1xi32=0
// EXIT: 1
// ERR: this stores to the constant address space
llvm.func @space(%in: !llvm.ptr<4>) attributes {rocdl.kernel} {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.store %one, %in : i32, !llvm.ptr<4>
  llvm.return
}

// RUN: run %s -e binding --input 0=1xi32=0
// EXIT: 1
// ERR: error[undefined-behavior]
// ERR: binding 0
#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>]>
func.func @binding() {
  %m = hal.interface.binding.subspan layout(#layout) binding(0) : memref<1xi32>
  %one = arith.constant 1 : i32
  affine.store %one, %m[0] : memref<1xi32>
  return
}
