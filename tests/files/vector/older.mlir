// Ops and syntax that later versions of MLIR dropped.
// RUN: run %s
// LINE: ( 7, 7, 2 )
// LINE: ( 4, 5, 6 )
// LINE: ( 1, 3, 5, 2, 4, 6 )
// LINE: ( 22, 28, 49, 64 )
// LINE: -1
func.func @main() {
  %seven = arith.constant 7 : i32
  %two = arith.constant 2 : i32
  %sevens = vector.splat %seven : vector<3xi32>
  %changed = vector.insertelement %two, %sevens[%two : i32] : vector<3xi32>
  vector.print %changed : vector<3xi32>
  %flat = arith.constant dense<[1, 2, 3, 4, 5, 6]> : vector<6xi32>
  %rows = vector.shape_cast %flat : vector<6xi32> to vector<2x3xi32>
  %row = vector.extract %rows[1] : vector<2x3xi32>
  vector.print %row : vector<3xi32>
  // These matrices are column-major.
  %turned = vector.flat_transpose %flat {rows = 2 : i32, columns = 3 : i32} : vector<6xi32> -> vector<6xi32>
  vector.print %turned : vector<6xi32>
  %product = vector.matrix_multiply %flat, %flat {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 2 : i32}
    : (vector<6xi32>, vector<6xi32>) -> vector<4xi32>
  vector.print %product : vector<4xi32>
  %floats = arith.constant dense<[3.0, -1.0]> : vector<2xf32>
  %least = vector.reduction <minf>, %floats : vector<2xf32> into f32
  vector.print %least : f32
  return
}
