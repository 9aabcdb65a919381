// Running sums down the columns of a matrix.
func.func @scan(%values: tensor<5x6xi32>) -> tensor<5x6xi32> {
  %sums = tensor.empty() : tensor<5x6xi32>
  %zeros = arith.constant dense<0> : tensor<6xi32>
  %scanned:2 = iree_linalg_ext.scan dimension(0) inclusive(false) ins(%values : tensor<5x6xi32>)
      outs(%sums, %zeros : tensor<5x6xi32>, tensor<6xi32>) {
  ^bb0(%sum: i32, %next: i32):
    %new = arith.addi %sum, %next : i32
    iree_linalg_ext.yield %new : i32
  } -> tensor<5x6xi32>, tensor<6xi32>
  return %scanned#0 : tensor<5x6xi32>
}
