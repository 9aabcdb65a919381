// Adds each row of %in to its element of %out.
func.func @row_sum(%in: memref<4x32xf32>, %out: memref<4xf32>) {
  linalg.reduce ins(%in : memref<4x32xf32>) outs(%out : memref<4xf32>) dimensions = [1]
    (%x: f32, %sum: f32) {
      %next = arith.addf %sum, %x : f32
      linalg.yield %next : f32
    }
  return
}
