// A projection with fp8 activations and weights, summed in f32. IREE 3.14 made lowered.mlir of it, for an MI300:
//
//   iree-compile source.mlir --iree-hal-target-device=hip --iree-rocm-target=gfx942 \
//     --iree-codegen-llvmgpu-use-tile-and-fuse-matmul=false --compile-to=executable-targets \
//     --mlir-print-ir-after=iree-llvmgpu-lower-executable-target -o /dev/null 2> lowered.mlir
func.func @project(%tokens: tensor<96x512xf8E4M3FNUZ>, %weights: tensor<128x512xf8E4M3FNUZ>) -> tensor<96x128xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<96x128xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<96x128xf32>) -> tensor<96x128xf32>
  %projected = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%tokens, %weights : tensor<96x512xf8E4M3FNUZ>, tensor<128x512xf8E4M3FNUZ>)
      outs(%zeros : tensor<96x128xf32>) -> tensor<96x128xf32>
  return %projected : tensor<96x128xf32>
}
