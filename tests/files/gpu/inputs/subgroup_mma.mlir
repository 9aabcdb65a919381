func.func @product(%a: memref<16x32xf16>, %b: memref<16x24xf16>, %out: memref<32x16xf32>) {
  %two = arith.constant 2.0 : f32
  linalg.fill ins(%two : f32) outs(%out : memref<32x16xf32>)
  %part = memref.subview %b[0, 8] [16, 16] [1, 1] : memref<16x24xf16> to memref<16x16xf16, strided<[24, 1], offset: 8>>
  linalg.generic {
    indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %part : memref<16x32xf16>, memref<16x16xf16, strided<[24, 1], offset: 8>>) outs(%out : memref<32x16xf32>) {
  ^bb0(%x: f16, %y: f16, %sum: f32):
    %wide_x = arith.extf %x : f16 to f32
    %wide_y = arith.extf %y : f16 to f32
    %term = arith.mulf %wide_x, %wide_y : f32
    %next = math.fma %term, %two, %sum : f32
    linalg.yield %next : f32
  }
  return
}
