func.func @matmul(%a: memref<8x32xf32>, %b: memref<32x8xf32>, %out: memref<8x8xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%out : memref<8x8xf32>)
  linalg.matmul ins(%a, %b : memref<8x32xf32>, memref<32x8xf32>) outs(%out : memref<8x8xf32>)
  return
}
