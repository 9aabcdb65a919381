// Reductions, scans and products, with and without masks.
// RUN: run %s
// LINE: -7
// LINE: 3
// LINE: -21
// LINE: ( 3, 4, 5 )
// LINE: 0.5
// LINE: 2
// LINE: ( ( 10, 13, 6 ), ( 20, 19, 23 ) )
// LINE: ( 6, 23 )
// LINE: ( ( 101, 502 ), ( -494, -197 ) )
// LINE: ( ( 2e+08, -2e+08, 1 ), ( -3e+08, 3e+08, -1.5 ) )
// LINE: ( 2, -1.5 )
#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (n, m)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
func.func @main() {
  %ints = arith.constant dense<[[3, -7, 5], [-1, 4, 2]]> : vector<2x3xi8>
  %row = vector.extract %ints[0] : vector<3xi8> from vector<2x3xi8>
  %least = vector.reduction <minsi>, %row : vector<3xi8> into i8
  vector.print %least : i8
  %least_unsigned = vector.reduction <minui>, %row : vector<3xi8> into i8
  vector.print %least_unsigned : i8
  %two = vector.constant_mask [2] : vector<3xi1>
  %product = vector.mask %two { vector.reduction <mul>, %row : vector<3xi8> into i8 } : vector<3xi1> -> i8
  vector.print %product : i8
  %columns = vector.multi_reduction <maxsi>, %ints, %row [0] : vector<2x3xi8> to vector<3xi8>
  vector.print %columns : vector<3xi8>

  // The sum starts from the accumulator and goes in order, so the 1 is lost.
  %floats = arith.constant dense<[1.0e8, -1.0e8, 0.5]> : vector<3xf32>
  %one = arith.constant 1.0 : f32
  %sum = vector.reduction <add>, %floats, %one : vector<3xf32> into f32
  vector.print %sum : f32
  %with_nan = arith.constant dense<[1.0, 0x7FC00000, 2.0]> : vector<3xf32>
  %number = vector.reduction <maxnumf>, %with_nan : vector<3xf32> into f32
  vector.print %number : f32

  %start = arith.constant dense<[10, 20]> : vector<2xi8>
  %before:2 = vector.scan <add>, %ints, %start {inclusive = false, reduction_dim = 1 : i64} : vector<2x3xi8>, vector<2xi8>
  vector.print %before#0 : vector<2x3xi8>
  vector.print %before#1 : vector<2xi8>

  %hundreds = arith.constant dense<[[100, 100, 100], [1, 0, -100]]> : vector<2x3xi8>
  %acc = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %widened = vector.contract #matmul %ints, %hundreds, %acc : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  vector.print %widened : vector<2x2xi32>
  %pair = arith.constant dense<[2.0, -3.0]> : vector<2xf32>
  %outer = vector.outerproduct %pair, %floats : vector<2xf32>, vector<3xf32>
  vector.print %outer : vector<2x3xf32>
  %scaled = vector.outerproduct %pair, %sum, %pair {kind = #vector.kind<maxnumf>} : vector<2xf32>, f32
  vector.print %scaled : vector<2xf32>
  return
}
