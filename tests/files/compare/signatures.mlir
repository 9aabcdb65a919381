// A result may become an argument, and a memref the fields of its descriptor.
// RUN: compare %s %S/inputs/in_place.mlir
// OUT: negative values: the outputs are equal
// RUN: compare %S/inputs/in_place.mlir %S/inputs/descriptor.mlir
// OUT: negative values: the outputs are equal
// RUN: compare %s %S/inputs/row_max.mlir
// EXIT: 2
func.func @copy(%t: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = tensor.extract %t[%c0] : tensor<2xf32>
  %u = tensor.insert %x into %t[%c1] : tensor<2xf32>
  return %u : tensor<2xf32>
}
