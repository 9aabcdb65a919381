// Slices, reshapes and pads, alone and on top of each other.

// RUN: run %s -e slices --input '0=3x4xi32=0 1 2 3 4 5 6 7 8 9 10 11' --input 1=index=1
// OUT: ret0: 2x2xi32=[1 3][9 11]
// OUT: ret1: 3xi32=1 5 9
// OUT: ret2: 4xi32=1 3 9 11
// OUT: ret3: 3x2x2xi32=[[0 1][2 3]][[4 5][6 7]][[8 9][10 11]]
func.func @slices(%t: tensor<3x4xi32>, %i: index) -> (tensor<2x2xi32>, tensor<3xi32>, tensor<4xi32>, tensor<3x2x2xi32>) {
  %strided = tensor.extract_slice %t[0, %i] [2, 2] [2, 2] : tensor<3x4xi32> to tensor<2x2xi32>
  %column = tensor.extract_slice %t[0, %i] [3, 1] [1, 1] : tensor<3x4xi32> to tensor<3xi32>
  %flat = tensor.collapse_shape %strided [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %split = tensor.expand_shape %t [[0], [1, 2]] output_shape [3, 2, 2] : tensor<3x4xi32> into tensor<3x2x2xi32>
  return %strided, %column, %flat, %split : tensor<2x2xi32>, tensor<3xi32>, tensor<4xi32>, tensor<3x2x2xi32>
}

// RUN: run %s -e pads --input '0=2xi32=1 2' --input 1=index=2
// OUT: ret0: 5xi32=9 1 2 9 9
// OUT: ret1: 5xi32=0 1 1 2 4
// OUT: ret2: 7xi32=1 2 9 1 2 9 9
func.func @pads(%t: tensor<?xi32>, %n: index) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %nine = arith.constant 9 : i32
  %constant = tensor.pad %t low[1] high[%n] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<?xi32> to tensor<?xi32>
  %counted = tensor.pad %t nofold low[%n] high[1] {
  ^bb0(%i: index):
    %value = arith.index_cast %i : index to i32
    tensor.yield %value : i32
  } : tensor<?xi32> to tensor<?xi32>
  %joined = tensor.concat dim(0) %t, %constant : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %constant, %counted, %joined : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}

// RUN: run %s -e indexed --input '0=3x2xi32=1 2 3 4 5 6'
// OUT: ret0: 2x1x2xi32=[[5 6]][[1 2]]
// OUT: ret1: 3x2xi32=[1 2][7 7][5 6]
// OUT: ret2: 2x3xi32=[1 2 3][4 5 6]
func.func @indexed(%t: tensor<3x2xi32>) -> (tensor<2x1x2xi32>, tensor<3x2xi32>, tensor<2x3xi32>) {
  %rows = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %picked = tensor.gather %t[%rows] gather_dims([0]) : (tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<2x1x2xi32>
  %seven = arith.constant 7 : i32
  %sevens = tensor.splat %seven : tensor<3x2xi32>
  %put = tensor.scatter %picked into %sevens[%rows] scatter_dims([0]) unique
    : (tensor<2x1x2xi32>, tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<3x2xi32>
  %c0 = arith.constant 0 : index
  %three = tensor.dim %t, %c0 : tensor<3x2xi32>
  %two = tensor.rank %t : tensor<3x2xi32>
  %shape = tensor.from_elements %two, %three : tensor<2xindex>
  %reshaped = tensor.reshape %t(%shape) : (tensor<3x2xi32>, tensor<2xindex>) -> tensor<2x3xi32>
  return %picked, %put, %reshaped : tensor<2x1x2xi32>, tensor<3x2xi32>, tensor<2x3xi32>
}

// RUN: run %s -e past_the_end --input 0=4xi32=1 --input 1=index=3
// EXIT: 1
// ERR: index 4 is out of bounds for dimension 0, of size 4
func.func @past_the_end(%t: tensor<4xi32>, %i: index) -> tensor<2xi32> {
  %part = tensor.extract_slice %t[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return %part : tensor<2xi32>
}
