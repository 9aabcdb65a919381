// An index past its dimension is a fault even where the element is within the allocation.
// RUN: run %s -e next_row --input 0=2x3xi32=0
// EXIT: 1
// ERR: index 3 is out of bounds for dimension 1, of size 3
func.func @next_row(%m: memref<2x3xi32>) -> i32 {
  %x = affine.load %m[0, 3] : memref<2x3xi32>
  return %x : i32
}

// RUN: run %s -e bad_cast --input 0=3xi32=0
// EXIT: 1
// ERR: dimension 0 has the size 3, and is cast to the size 4
func.func @bad_cast(%m: memref<?xi32>) {
  %fixed = memref.cast %m : memref<?xi32> to memref<4xi32>
  return
}

// The numbers of the kinds changed in LLVM 22, and the text does not say which are meant.
// RUN: run %s -e numbered
// EXIT: 3
// ERR: `maxu` or `mins`
func.func @numbered(%m: memref<i32>, %x: i32) {
  %old = "memref.atomic_rmw"(%x, %m) <{kind = 7 : i64}> : (i32, memref<i32>) -> i32
  return
}
