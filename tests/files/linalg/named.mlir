// Linalg's named ops.

// RUN: run %s -e products --input '0=2x2xi8=1 2 3 -1'
// OUT: ret0: 2x2xi32=[7 0][0 7]
// OUT: ret1: 2x2xi32=[5 513][513 65034]
// OUT: ret2: 2x2xi32=[1 -3][-4 6]
func.func @products(%a: tensor<2x2xi8>) -> (tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>) {
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %plain = linalg.matmul ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
  %unsigned = linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    {cast = #linalg.type_fn<cast_unsigned>}
    ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
  %quantized = linalg.quantized_matmul ins(%a, %a, %one, %two : tensor<2x2xi8>, tensor<2x2xi8>, i32, i32)
    outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %plain, %unsigned, %quantized : tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>
}

// RUN: run %s -e windows --input '0=1x5x1xi32=1 5 2 4 3' --input '1=2x1x2xi32=1 10 100 1000'
// OUT: ret0: 1x2x2xi32=[[201 2010][302 3020]]
// OUT: ret1: 1x2x1xi32=[[5][4]]
func.func @windows(%x: tensor<1x5x1xi32>, %w: tensor<2x1x2xi32>) -> (tensor<1x2x2xi32>, tensor<1x2x1xi32>) {
  %zeros = arith.constant dense<0> : tensor<1x2x2xi32>
  %conv = linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%x, %w : tensor<1x5x1xi32>, tensor<2x1x2xi32>) outs(%zeros : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  %window = tensor.empty() : tensor<3xi32>
  %low = arith.constant dense<-9> : tensor<1x2x1xi32>
  %pool = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>}
    ins(%x, %window : tensor<1x5x1xi32>, tensor<3xi32>) outs(%low : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  return %conv, %pool : tensor<1x2x2xi32>, tensor<1x2x1xi32>
}

// RUN: run %s -e short_forms --input '0=2x3xi32=1 2 3 4 5 6'
// OUT: ret0: 2xi32=-6 -15
// OUT: ret1: 3x2xi32=[7 19][8 20][9 21]
// OUT: ret2: 3x2xi32=[-6 -60][-12 -75][-18 -90]
func.func @short_forms(%a: tensor<2x3xi32>) -> (tensor<2xi32>, tensor<3x2xi32>, tensor<3x2xi32>) {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %empty = tensor.empty() : tensor<3x2xi32>
  %sums = linalg.reduce { arith.subi } ins(%a : tensor<2x3xi32>) outs(%zeros : tensor<2xi32>) dimensions = [1]
  %turned = linalg.transpose ins(%a : tensor<2x3xi32>) outs(%empty : tensor<3x2xi32>) permutation = [1, 0]
  %wide = linalg.broadcast ins(%sums : tensor<2xi32>) outs(%empty : tensor<3x2xi32>) dimensions = [0]
  %less = linalg.map { arith.subi } ins(%turned, %wide : tensor<3x2xi32>, tensor<3x2xi32>) outs(%empty : tensor<3x2xi32>)
  %times = linalg.elementwise kind=#linalg.elementwise_kind<mul>
    indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
    ins(%a, %sums : tensor<2x3xi32>, tensor<2xi32>) outs(%empty : tensor<3x2xi32>) -> tensor<3x2xi32>
  return %sums, %less, %times : tensor<2xi32>, tensor<3x2xi32>, tensor<3x2xi32>
}

// RUN: run %s -e packs --input '0=2x3xi32=1 2 3 4 5 6'
// OUT: ret0: 2x2x2xi32=[[1 2][4 5]][[3 0][6 0]]
// OUT: ret1: 2x3xi32=[1 2 3][4 5 6]
func.func @packs(%a: tensor<2x3xi32>) -> (tensor<2x2x2xi32>, tensor<2x3xi32>) {
  %zero = arith.constant 0 : i32
  %tiles = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %a padding_value(%zero : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
    into %tiles : tensor<2x3xi32> -> tensor<2x2x2xi32>
  %plain = tensor.empty() : tensor<2x3xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
    into %plain : tensor<2x2x2xi32> -> tensor<2x3xi32>
  return %packed, %unpacked : tensor<2x2x2xi32>, tensor<2x3xi32>
}

// RUN: run %s -e softmax --input '0=2x2xf32=1000 0 1000 1.0986123' --expect '1=2x2xf32=0.5 0.25 0.5 0.75'
func.func @softmax(%in: memref<2x2xf32>, %out: memref<2x2xf32>) {
  linalg.softmax dimension(0) ins(%in : memref<2x2xf32>) outs(%out : memref<2x2xf32>)
  return
}

// RUN: run %s -e unequal --input 0=3xf32=1 --input 1=4xf32=1
// EXIT: 1
// ERR: `linalg.add` has an operand with a dimension of 4 where it needs 3
func.func @unequal(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %sum = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  return %sum : tensor<?xf32>
}
