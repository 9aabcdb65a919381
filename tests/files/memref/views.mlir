// Views of a global.
// RUN: run %s -e views
// OUT: ret0: 2xi32=6 14
// OUT: ret1: 2x2x2xi32=[[1 9][3 11]][[2 10][4 12]]
// OUT: ret2: 3xi32=4 7 10
// OUT: ret3: i64=5
// OUT: ret4: i64=8
// OUT: ret5: i32=12
// OUT: ret6: i64=2
memref.global "private" constant @table : memref<4x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]>

!column = memref<2xi32, strided<[8], offset: 5>>
!turned = memref<2x2x2xi32, strided<[1, 2, 8]>>
!diagonal = memref<3xi32, strided<[3], offset: 3>>
func.func @views() -> (!column, !turned, !diagonal, index, index, i32, index) {
  %table = memref.get_global @table : memref<4x4xi32>
  %column = memref.subview %table[1, 1] [2, 1] [2, 1] : memref<4x4xi32> to !column
  %rows = memref.subview %table[0, 0] [2, 4] [2, 1] : memref<4x4xi32> to memref<2x4xi32, strided<[8, 1], offset: 0>>
  %cube = memref.expand_shape %rows [[0], [1, 2]] output_shape [2, 2, 2]
    : memref<2x4xi32, strided<[8, 1]>> into memref<2x2x2xi32, strided<[8, 2, 1]>>
  %turned = memref.transpose %cube (i, j, k) -> (k, j, i) : memref<2x2x2xi32, strided<[8, 2, 1]>> to !turned
  %diagonal = memref.reinterpret_cast %table to offset: [3], sizes: [3], strides: [3] : memref<4x4xi32> to !diagonal
  %base, %offset, %size, %stride = memref.extract_strided_metadata %column : !column -> memref<i32>, index, index, index
  %flat = memref.collapse_shape %table [[0, 1]] : memref<4x4xi32> into memref<16xi32>
  %c11 = arith.constant 11 : index
  %twelfth = memref.load %flat[%c11] : memref<16xi32>
  %unranked = memref.cast %table : memref<4x4xi32> to memref<*xi32>
  %rank = memref.rank %unranked : memref<*xi32>
  return %column, %turned, %diagonal, %offset, %stride, %twelfth, %rank : !column, !turned, !diagonal, index, index, i32, index
}

// Elements narrower than a byte share bytes in a view of bytes.
// RUN: run %s -e nibbles --input "0=4xi8=0 33 67 0" --expect "0=4xi8=0 33 35 0"
func.func @nibbles(%bytes: memref<4xi8>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %nibbles = memref.view %bytes[%c1][] : memref<4xi8> to memref<4xi4>
  %second = memref.load %nibbles[%c1] : memref<4xi4>
  memref.store %second, %nibbles[%c3] : memref<4xi4>
  return
}

// An argument has the layout that its type states.
// RUN: run %s -e padded --input "0=2x2xi32=1 2 3 4" --expect "0=2x2xi32=1 2 1 4"
func.func @padded(%m: memref<2x2xi32, affine_map<(i, j) -> (i * 5 + j + 1)>>) {
  %raw = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1]
    : memref<2x2xi32, affine_map<(i, j) -> (i * 5 + j + 1)>> to memref<8xi32>
  %first = affine.load %raw[1] : memref<8xi32>
  affine.store %first, %raw[6] : memref<8xi32>
  return
}

// RUN: run %s -e grown --input "0=2xi32=5 6"
// EXIT: 1
// OUT: ret0: 1x3xi32=[5 6 ?]
// ERR: element 2 of %new is returned, and nothing has written it
func.func @grown(%m: memref<?xi32>) -> memref<?x?xi32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %old = memref.alloc() : memref<2xi32>
  affine.for %i = 0 to 2 {
    %x = memref.load %m[%i] : memref<?xi32>
    memref.store %x, %old[%i] : memref<2xi32>
  }
  %new = memref.realloc %old(%c3) : memref<2xi32> to memref<?xi32>
  %shape = memref.alloca() : memref<2xindex>
  affine.store %c1, %shape[0] : memref<2xindex>
  affine.store %c3, %shape[1] : memref<2xindex>
  %row = memref.reshape %new(%shape) : (memref<?xi32>, memref<2xindex>) -> memref<?x?xi32>
  return %row : memref<?x?xi32>
}
