// Generic form, with properties and with the attribute names of LLVM 16.
// RUN: run %s
// LINE: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
// LINE: ( 2, 5 )
// LINE: ( 5, 9, 9 )
// LINE: 14
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %rows = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %turned = "vector.transpose"(%rows) {transp = [1, 0]} : (vector<2x3xi32>) -> vector<3x2xi32>
  "vector.print"(%turned) <{punctuation = #vector.punctuation<newline>}> : (vector<3x2xi32>) -> ()
  %pair = "vector.extract"(%turned) {position = [1]} : (vector<3x2xi32>) -> vector<2xi32>
  "vector.print"(%pair) : (vector<2xi32>) -> ()
  %memory = memref.alloca() : memref<2xi32>
  "vector.transfer_write"(%pair, %memory, %c0) {operand_segment_sizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}
    : (vector<2xi32>, memref<2xi32>, index) -> ()
  %padded = "vector.transfer_read"(%memory, %c1, %nine)
    <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}>
    : (memref<2xi32>, index, i32) -> vector<3xi32>
  "vector.print"(%padded) : (vector<3xi32>) -> ()
  %two = "vector.constant_mask"() <{mask_dim_sizes = array<i64: 2>}> : () -> vector<3xi1>
  %sum = "vector.mask"(%two) ({
    %inner = "vector.reduction"(%padded) <{fastmath = #arith.fastmath<none>, kind = #vector.kind<add>}> : (vector<3xi32>) -> i32
    "vector.yield"(%inner) : (i32) -> ()
  }) : (vector<3xi1>) -> i32
  "vector.print"(%sum) : (i32) -> ()
  return
}
