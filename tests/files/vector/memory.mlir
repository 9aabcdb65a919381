// Transfers with permutations, padding and masks, and the other loads and stores.
// RUN: run %s
// OUT: ( ( 12, 13, -1 ), ( 22, 23, -1 ), ( -1, -1, -1 ) )
// OUT: ( ( 10, -1 ), ( 11, -1 ), ( -1, -1 ) )
// OUT: ( ( 11, 11 ), ( 21, 21 ), ( -1, -1 ) )
// OUT: ( 20, -3, 22, 23 )
// OUT: ( 21, -3, 22, 23 )
// OUT: ( 23, -3, 1, 2 )
// OUT: ( ( 0, 22, 23, 3 ), ( -4, -2, -1, 13 ), ( 10, 11, -1, 21 ) )
memref.global "private" @table : memref<3x4xf32> = dense<[[0., 1., 2., 3.], [10., 11., 12., 13.], [20., 21., 22., 23.]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1.0 : f32
  %table = memref.get_global @table : memref<3x4xf32>
  %corner = vector.transfer_read %table[%c1, %c2], %pad : memref<3x4xf32>, vector<3x3xf32>
  vector.print %corner : vector<3x3xf32>
  // The mask has the memory's order of dimensions.
  %mask = vector.create_mask %c1, %c2 : vector<2x3xi1>
  %turned = vector.transfer_read %table[%c1, %c0], %pad, %mask
    {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xf32>, vector<3x2xf32>
  vector.print %turned : vector<3x2xf32>
  %repeated = vector.transfer_read %table[%c1, %c1], %pad
    {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xf32>, vector<3x2xf32>
  vector.print %repeated : vector<3x2xf32>

  %some = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %other = arith.constant dense<[-4., -3., -2., -1.]> : vector<4xf32>
  %masked = vector.maskedload %table[%c2, %c0], %some, %other : memref<3x4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %masked : vector<4xf32>
  %expanded = vector.expandload %table[%c2, %c1], %some, %other : memref<3x4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %expanded : vector<4xf32>
  // An index runs on into later rows, and one that is masked off may be anything.
  %indices = arith.constant dense<[9, 1000, -1, 0]> : vector<4xi32>
  %gathered = vector.gather %table[%c0, %c2] [%indices], %some, %other
    : memref<3x4xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %gathered : vector<4xf32>

  vector.transfer_write %turned, %table[%c2, %c0] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<3x2xf32>, memref<3x4xf32>
  vector.compressstore %table[%c1, %c0], %some, %other : memref<3x4xf32>, vector<4xi1>, vector<4xf32>
  vector.scatter %table[%c0, %c2] [%indices], %some, %expanded : memref<3x4xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %whole = vector.type_cast %table : memref<3x4xf32> to memref<vector<3x4xf32>>
  %all = memref.load %whole[] : memref<vector<3x4xf32>>
  vector.print %all : vector<3x4xf32>
  return
}
