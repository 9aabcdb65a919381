// LLVM 24 writes inherent attributes as clauses.
// RUN: run %s
// OUT: ( 2, 5 )
// OUT: ( 1, 2, 2, 5 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %all = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %zero = arith.constant dense<0> : vector<i32>
  %middle = vector.extract_strided_slice %all offsets = [1], sizes = [2], strides = [1] : vector<4xi32> to vector<2xi32>
  %sums, %total = vector.scan <add>, %middle, %zero reduction_dim = 0, inclusive = true : vector<2xi32>, vector<i32>
  vector.print %sums : vector<2xi32>
  %patched = vector.insert_strided_slice %sums, %all offsets = [2], strides = [1] : vector<2xi32> into vector<4xi32>
  %memory = memref.alloca() : memref<4xi32>
  vector.store %patched, %memory[%c0] alignment = 8 nontemporal = true : memref<4xi32>, vector<4xi32>
  %loaded = vector.load %memory[%c0] alignment = 8 : memref<4xi32>, vector<4xi32>
  vector.print %loaded : vector<4xi32>
  return
}
