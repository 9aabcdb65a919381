func.func @row_max(%in: memref<?x?xf32>, %out: memref<?xf32>) {
  %lowest = arith.constant 0xFF800000 : f32
  linalg.fill ins(%lowest : f32) outs(%out : memref<?xf32>)
  linalg.reduce ins(%in : memref<?x?xf32>) outs(%out : memref<?xf32>) dimensions = [1]
    (%x: f32, %best: f32) {
      %next = arith.maximumf %best, %x : f32
      linalg.yield %next : f32
    }
  return
}
