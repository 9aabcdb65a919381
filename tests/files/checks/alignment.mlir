// Each function takes the index at which it accesses its memory.

// RUN: run %s -e memref_load --input 0=8xf32=1 --input 1=i64=4
// RUN: run %s -e memref_load --input 0=8xf32=1 --input 1=i64=2
// EXIT: 1
// ERR: error[undefined-behavior]: an address at byte 8 of its buffer is misaligned: it must be a multiple of 16
func.func @memref_load(%m: memref<8xf32>, %i: index) -> f32 {
  %x = memref.load %m[%i] {alignment = 16} : memref<8xf32>
  return %x : f32
}

// RUN: run %s -e vector_store --input 0=8xf32=1 --input 1=i64=2
// RUN: run %s -e vector_store --input 0=8xf32=1 --input 1=i64=1
// EXIT: 1
// ERR: byte 4
// ERR: multiple of 8
func.func @vector_store(%m: memref<8xf32>, %i: index) {
  %v = arith.constant dense<2.0> : vector<2xf32>
  vector.store %v, %m[%i] {alignment = 8} : memref<8xf32>, vector<2xf32>
  return
}

// An access that is masked off altogether needs no alignment.
// RUN: run %s -e masked --input 0=8xf32=1 --input 1=i64=1 --input 2=i64=0
// RUN: run %s -e masked --input 0=8xf32=1 --input 1=i64=1 --input 2=i64=1
// EXIT: 1
// ERR: misaligned
func.func @masked(%m: memref<8xf32>, %i: index, %count: index) {
  %v = arith.constant dense<2.0> : vector<4xf32>
  %mask = vector.create_mask %count : vector<4xi1>
  vector.maskedstore %m[%i], %mask, %v {alignment = 16} : memref<8xf32>, vector<4xi1>, vector<4xf32>
  return
}

// It is each element of a gather that is aligned, and not the base.
// RUN: run %s -e gather --input 0=8xf32=1 --input 1=i64=1
// RUN: run %s -e gather --input 0=8xf32=1 --input 1=i64=0
// EXIT: 1
// ERR: misaligned
func.func @gather(%m: memref<8xf32>, %i: index) -> vector<2xf32> {
  %offsets = arith.constant dense<[1, 3]> : vector<2xi32>
  %mask = arith.constant dense<true> : vector<2xi1>
  %other = arith.constant dense<0.0> : vector<2xf32>
  %v = vector.gather %m[%i] [%offsets], %mask, %other {alignment = 8} : memref<8xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  return %v : vector<2xf32>
}

// RUN: run %s -e assumed --input 0=8xf32=1 --input 1=i64=4
// RUN: run %s -e assumed --input 0=8xf32=1 --input 1=i64=3
// EXIT: 1
// ERR: byte 12
func.func @assumed(%m: memref<8xf32>, %i: index) {
  %part = memref.subview %m[%i] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  %aligned = memref.assume_alignment %part, 16 : memref<2xf32, strided<[1], offset: ?>>
  return
}

// RUN: run %s -e view --input 0=16xi8=0 --input 1=i64=4
// RUN: run %s -e view --input 0=16xi8=0 --input 1=i64=2
// EXIT: 1
// ERR: multiple of 4
func.func @view(%bytes: memref<16xi8>, %i: index) -> f32 {
  %word = memref.view %bytes[%i][] : memref<16xi8> to memref<f32>
  %x = memref.load %word[] : memref<f32>
  return %x : f32
}

// An access that states no alignment needs that of its type.
// RUN: run %s -e by_type --input 0=8xf32=1 --input 1=i32=4
// RUN: run %s -e by_type --input 0=8xf32=1 --input 1=i32=1
// EXIT: 1
// ERR: multiple of 16
llvm.func @by_type(%m: !llvm.ptr, %i: i32) {
  %p = llvm.getelementptr %m[%i] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %v = llvm.load %m {alignment = 4} : !llvm.ptr -> vector<4xf32>
  llvm.store %v, %p : vector<4xf32>, !llvm.ptr
  llvm.return
}

// RUN: run %s -e atomic --input 0=8xi32=1 --input 1=i32=2
// EXIT: 1
// ERR: multiple of 4
llvm.func @atomic(%m: !llvm.ptr, %i: i32) {
  %p = llvm.getelementptr %m[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  %old = llvm.atomicrmw add %p, %i monotonic : !llvm.ptr, i32
  llvm.return
}

// RUN: run %s -e bundle --input 0=64xi8=1 --input 1=i32=32
// RUN: run %s -e bundle --input 0=64xi8=1 --input 1=i32=16
// EXIT: 1
// ERR: multiple of 32
llvm.func @bundle(%m: !llvm.ptr, %i: i32) {
  %p = llvm.getelementptr %m[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  %true = llvm.mlir.constant(true) : i1
  %bytes = llvm.mlir.constant(32 : i64) : i64
  llvm.intr.assume %true ["nonnull"(%p : !llvm.ptr), "align"(%p, %bytes : !llvm.ptr, i64)] : i1
  llvm.return
}

// RUN: run %s -e set --input 0=64xi8=1 --input 1=i32=4
// EXIT: 1
// ERR: multiple of 8
llvm.func @set(%m: !llvm.ptr, %i: i32) {
  %p = llvm.getelementptr %m[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  %zero = llvm.mlir.constant(0 : i8) : i8
  "llvm.intr.memset"(%p, %zero, %i) <{arg_attrs = [{llvm.align = 8}, {}, {}], isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  llvm.return
}

// Each lane gives the address of a row, and the rows are `%pitch` bytes apart.
// RUN: run %s -e rows --block 32 --input 0=i32=32
// RUN: run %s -e rows --block 32 --input 0=i32=24
// EXIT: 1
// ERR: byte 24
// ERR: multiple of 16
llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<1024 x i8>
llvm.func @rows(%pitch: i32) attributes {nvvm.kernel} {
  %t = nvvm.read.ptx.sreg.tid.x : i32
  %at = llvm.mul %t, %pitch : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %row = llvm.getelementptr %tile[%at] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
  nvvm.stmatrix %row, %t {layout = #nvvm.mma_layout<row>} : !llvm.ptr<3>, i32
  llvm.return
}

// A copy that reads nothing may have any source.
// RUN: run %s -e copy --input 0=64xi8=1 --input 1=i32=4 --input 2=i32=0
// RUN: run %s -e copy --input 0=64xi8=1 --input 1=i32=4 --input 2=i32=8
// EXIT: 1
// ERR: multiple of 8
// RUN: run %s -e copy --input 0=64xi8=1 --input 1=i32=8 --input 2=i32=9
// EXIT: 1
// ERR: the source's size, 9, is more than the 8 that are copied
llvm.func @copy(%m: !llvm.ptr<1>, %i: i32, %size: i32) attributes {nvvm.kernel} {
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %p = llvm.getelementptr %m[%i] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i8
  nvvm.cp.async.shared.global %tile, %p, 8, cache = ca, %size : !llvm.ptr<3>, !llvm.ptr<1>, i32
  llvm.return
}

// RUN: run %s -e wmma --block 32 --target sm_80 --input 0=16x20xf16=1
// EXIT: 1
// ERR: byte 40
// ERR: multiple of 16
func.func @wmma(%m: memref<16x20xf16>) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : index
  %a = gpu.subgroup_mma_load_matrix %m[%c0, %c0] {leadDimension = 20 : index} : memref<16x20xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
  return
}
