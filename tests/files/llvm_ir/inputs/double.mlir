func.func @double(%in: memref<8xi32>, %out: memref<8xi32>) {
  linalg.add ins(%in, %in : memref<8xi32>, memref<8xi32>) outs(%out : memref<8xi32>)
  return
}
