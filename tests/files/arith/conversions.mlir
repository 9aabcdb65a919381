// Conversions between types, and ops of two results. The values are mlir-runner's.
// RUN: run %s
func.func @main() {
  %floats = arith.constant dense<[0.9, 200.7, 255.0]> : vector<3xf32>
  %0 = arith.fptoui %floats : vector<3xf32> to vector<3xi8>
  vector.print %0 : vector<3xi8>
  // LINE: ( 0, -56, -1 )
  %1 = vector.fma %floats, %floats, %floats : vector<3xf32>
  vector.print %1 : vector<3xf32>
  // LINE: ( 1.71, 40481.2, 65280 )
  %angle = arith.constant 2.0 : f32
  %sine, %cosine = math.sincos %angle : f32
  vector.print %sine : f32
  // LINE: 0.909297
  vector.print %cosine : f32
  // LINE: -0.416147

  %size = arith.constant 77 : index
  %2 = builtin.unrealized_conversion_cast %size : index to i64
  vector.print %2 : i64
  // LINE: 77
  return
}
