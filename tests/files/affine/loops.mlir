// Loops with maps for bounds, conditions, subscripts and reductions.
// RUN: run %s --input 0=8xi32=0 --input 1=i64=5 --expect "0=8xi32=0 0 1 0 3 0 0 9"
// OUT: ret0: i32=4
// OUT: ret1: i32=13
// OUT: ret2: i32=11
// OUT: ret3: 2xi32=0 1
#odd = affine_set<(d0)[s0] : (d0 mod 2 - 1 == 0, s0 >= d0)>
func.func @main(%m: memref<8xi32>, %n: index) -> (i32, i32, i32, vector<2xi32>) {
  %zero = arith.constant 0 : i32
  %nine = arith.constant 9 : i32
  %sum = affine.for %i = 0 to min affine_map<()[s0] -> (s0, 7)>()[%n] iter_args(%acc = %zero) -> (i32) {
    %value = arith.index_cast %i : index to i32
    %term = affine.if #odd(%i)[%n] -> i32 {
      affine.store %value, %m[%i + 1] : memref<8xi32>
      affine.yield %value : i32
    } else {
      affine.yield %zero : i32
    }
    %next = arith.addi %acc, %term : i32
    affine.yield %next : i32
  }
  affine.for %i = %n to 8 step 4 {
    affine.store %nine, %m[symbol(%n) * 2 - %i + 2] : memref<8xi32>
  }
  %total, %bits = affine.parallel (%i, %j) = (0, max(0, -1)) to (8, min(2, 3)) step (2, 1) reduce ("addi", "ori") -> (i32, i32) {
    %value = affine.load %m[%i + %j] : memref<8xi32>
    affine.yield %value, %value : i32, i32
  }
  %pair = affine.vector_load %m[1] : memref<8xi32>, vector<2xi32>
  return %sum, %total, %bits, %pair : i32, i32, i32, vector<2xi32>
}
