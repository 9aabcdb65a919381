// Ops that only move elements.
// RUN: run %s
// OUT: ( ( ( -1, -1, -1 ), ( -2, -2, -2 ) ), ( ( -1, -1, -1 ), ( -2, -2, -2 ) ) )
// OUT: ( ( ( 1, 5, 9 ), ( 2, 6, 10 ) ), ( ( 3, 7, 11 ), ( 4, 8, 12 ) ) )
// OUT: ( ( 6, 7 ), ( 10, 11 ) )
// OUT: ( ( ( 1, 5, 9 ), ( 2, 6, 10 ) ), ( ( 3, 6, 7 ), ( 4, 10, 11 ) ) )
// OUT: ( 10, 9, 12, 11 )
// OUT: ( 10, 12 )
// OUT: ( -6, 0, 0, 0, 0, 0, 0, 0, -4, 0, 0, 0, 0, 0, 0, 0 )
// OUT: ( 51539607562 )
// OUT: ( ( 8, 7, 6, 5 ), ( 5, 6, 7, 8 ), ( 9, 10, 11, 12 ) )
// OUT: ( 0, 1, 2 )
func.func @main() {
  %m = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]> : vector<3x4xi32>
  %column = arith.constant dense<[[-1], [-2]]> : vector<2x1xi32>
  %stretched = vector.broadcast %column : vector<2x1xi32> to vector<2x2x3xi32>
  vector.print %stretched : vector<2x2x3xi32>
  %cube = vector.shape_cast %m : vector<3x4xi32> to vector<3x2x2xi32>
  %turned = vector.transpose %cube, [1, 2, 0] : vector<3x2x2xi32> to vector<2x2x3xi32>
  vector.print %turned : vector<2x2x3xi32>
  %slice = vector.extract_strided_slice %m {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi32> to vector<2x2xi32>
  vector.print %slice : vector<2x2xi32>
  %patched = vector.insert_strided_slice %slice, %turned {offsets = [1, 0, 1], strides = [1, 1]} : vector<2x2xi32> into vector<2x2x3xi32>
  vector.print %patched : vector<2x2x3xi32>
  %row = vector.extract %m[2] : vector<4xi32> from vector<3x4xi32>
  %even, %odd = vector.deinterleave %row : vector<4xi32> -> vector<2xi32>
  %swapped = vector.interleave %odd, %even : vector<2xi32> -> vector<4xi32>
  vector.print %swapped : vector<4xi32>
  %picked = vector.shuffle %row, %odd [5, 0, 4] : vector<4xi32>, vector<2xi32>
  %parts:3 = vector.to_elements %picked : vector<3xi32>
  %joined = vector.from_elements %parts#2, %parts#0 : vector<2xi32>
  vector.print %joined : vector<2xi32>
  %nibbles = vector.bitcast %joined : vector<2xi32> to vector<16xi4>
  vector.print %nibbles : vector<16xi4>
  %wide = vector.bitcast %joined : vector<2xi32> to vector<1xi64>
  vector.print %wide : vector<1xi64>

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %reversed = scf.for %i = %c0 to %c4 step %c1 iter_args(%so_far = %m) -> vector<3x4xi32> {
    %j = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %element = vector.extract %m[1, %i] : i32 from vector<3x4xi32>
    %next = vector.insert %element, %so_far [0, %j] : i32 into vector<3x4xi32>
    scf.yield %next : vector<3x4xi32>
  }
  vector.print %reversed : vector<3x4xi32>
  %steps = vector.step : vector<3xindex>
  vector.print %steps : vector<3xindex>
  return
}
