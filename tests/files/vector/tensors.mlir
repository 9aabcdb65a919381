// Transfers on tensors leave their operand as it was, and IREE's gathers take an index for each dimension.
// RUN: run %s
// OUT: ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
// OUT: ( ( 1, 2, 3 ), ( 4, 8, 9 ) )
// OUT: ( ( 8, 9 ), ( 2, 3 ), ( 8, 9 ) )
// OUT: ( ( 8, 9 ), ( 2, 3 ), ( 8, 9 ) )
// OUT: ( ( 1, 2, 9 ), ( 4, 5, 8 ) )
func.func @show(%tensor: tensor<2x3xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %all = vector.transfer_read %tensor[%c0, %c0], %zero : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %all : vector<2x3xi32>
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<2x3xi32>
  %values = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %more = arith.constant dense<[8, 9, 10]> : vector<3xi32>
  %before = vector.transfer_write %values, %empty[%c0, %c0] : vector<2x3xi32>, tensor<2x3xi32>
  %after = vector.transfer_write %more, %before[%c1, %c1] : vector<3xi32>, tensor<2x3xi32>
  call @show(%before) : (tensor<2x3xi32>) -> ()
  call @show(%after) : (tensor<2x3xi32>) -> ()

  %rows = arith.constant dense<[1, 0, 1]> : vector<3xindex>
  %picked = iree_vector_ext.transfer_gather %after[%c0, %c1] [%rows : vector<3xindex>], %zero
    {indexing_maps = [affine_map<(i, j)[row] -> (row, j)>, affine_map<(i, j)[row] -> (i)>]} : tensor<2x3xi32>, vector<3x2xi32>
  vector.print %picked : vector<3x2xi32>
  %as_before = iree_vector_ext.transfer_gather %after[%c0, %c1][%rows: vector<3xindex>, None], %zero
    {indexed_maps = [affine_map<(i, j) -> (i)>]} : tensor<2x3xi32>, vector<3x2xi32>
  vector.print %as_before : vector<3x2xi32>
  %two = vector.constant_mask [2] : vector<3xi1>
  %scattered = iree_vector_ext.transfer_scatter %more into %before[%c0, %c2] [%rows : vector<3xindex>], %two
    {indexing_maps = [affine_map<(i)[row] -> (row, 0)>, affine_map<(i)[row] -> (i)>, affine_map<(i)[row] -> (i)>]}
    : vector<3xi32>, tensor<2x3xi32>, vector<3xi1> -> tensor<2x3xi32>
  call @show(%scattered) : (tensor<2x3xi32>) -> ()
  return
}
