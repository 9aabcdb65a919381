// The three largest of each row, with their positions.
func.func @top_k(%values: tensor<2x40xf32>) -> (tensor<2x3xf32>, tensor<2x3xi32>) {
  %lowest = arith.constant dense<0xFF800000> : tensor<2x3xf32>
  %nowhere = arith.constant dense<0> : tensor<2x3xi32>
  %best:2 = iree_linalg_ext.topk dimension(1) ins(%values : tensor<2x40xf32>)
      outs(%lowest, %nowhere : tensor<2x3xf32>, tensor<2x3xi32>) {
  ^bb0(%left: f32, %right: f32):
    %is_larger = arith.cmpf ogt, %left, %right : f32
    iree_linalg_ext.yield %is_larger : i1
  } -> tensor<2x3xf32>, tensor<2x3xi32>
  return %best#0, %best#1 : tensor<2x3xf32>, tensor<2x3xi32>
}
