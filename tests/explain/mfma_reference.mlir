func.func @mfma(%a: memref<16x16xf32>, %b: memref<16x16xf32>, %out: memref<16xf32>) {
  %row = memref.subview %a[0, 0] [1, 16] [1, 1] : memref<16x16xf32> to memref<16xf32, strided<[1]>>
  linalg.vecmat ins(%row, %b : memref<16xf32, strided<[1]>>, memref<16x16xf32>) outs(%out : memref<16xf32>)
  return
}
