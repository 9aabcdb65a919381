// Equal keys keep their order, also under a strict comparator.
// RUN: run %s --expect 'ret0=5xi32=1 4 0 2 3'
func.func @main() -> tensor<5xi32> {
  %keys = arith.constant dense<[2, 1, 2, 2, 1]> : tensor<5xi32>
  %places = arith.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi32>
  %empty = tensor.empty() : tensor<5xi32>
  %sorted:2 = iree_linalg_ext.sort dimension(0) is_stable(true) ins(%keys, %places : tensor<5xi32>, tensor<5xi32>)
      outs(%empty, %empty : tensor<5xi32>, tensor<5xi32>) {
  ^bb0(%a: i32, %b: i32, %i: i32, %j: i32):
    %less = arith.cmpi slt, %a, %b : i32
    iree_linalg_ext.yield %less : i1
  } -> tensor<5xi32>, tensor<5xi32>
  return %sorted#1 : tensor<5xi32>
}
