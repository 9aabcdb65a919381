// IREE's iree_linalg_ext ops.

// RUN: run %s -e rows --input '0=2x4xi32=3 1 4 1 5 9 2 6'
// OUT: ret0: 2x4xi32=[10 13 14 18][10 15 24 26]
// OUT: ret1: 2x4xi32=[1 1 3 4][2 5 6 9]
// OUT: ret2: 2x3xi32=[2 0 1][1 3 0]
// OUT: ret3: 2xi32=101 102
func.func @rows(%a: tensor<2x4xi32>) -> (tensor<2x4xi32>, tensor<2x4xi32>, tensor<2x3xi32>, tensor<2xi32>) {
  %empty = tensor.empty() : tensor<2x4xi32>
  %tens = arith.constant dense<10> : tensor<2xi32>
  %sums:2 = iree_linalg_ext.scan dimension(1) inclusive(false) ins(%a : tensor<2x4xi32>)
      outs(%empty, %tens : tensor<2x4xi32>, tensor<2xi32>) {
  ^bb0(%x: i32, %y: i32):
    %sum = arith.addi %x, %y : i32
    iree_linalg_ext.yield %sum : i32
  } -> tensor<2x4xi32>, tensor<2xi32>
  %sorted = iree_linalg_ext.sort dimension(1) outs(%a : tensor<2x4xi32>) {
  ^bb0(%x: i32, %y: i32):
    %below = arith.cmpi sle, %x, %y : i32
    iree_linalg_ext.yield %below : i1
  } -> tensor<2x4xi32>
  %zeros = arith.constant dense<0> : tensor<2x3xi32>
  %top:2 = iree_linalg_ext.topk dimension(1) ins(%a : tensor<2x4xi32>)
      outs(%zeros, %zeros : tensor<2x3xi32>, tensor<2x3xi32>) {
  ^bb0(%x: i32, %y: i32):
    %above = arith.cmpi sgt, %x, %y : i32
    iree_linalg_ext.yield %above : i1
  } -> tensor<2x3xi32>, tensor<2x3xi32>
  %base = arith.constant 100 : index
  %least:2 = iree_linalg_ext.arg_compare dimension(1) ins(%a : tensor<2x4xi32>)
      outs(%tens, %tens : tensor<2xi32>, tensor<2xi32>) index_base(%base : index) {
  ^bb0(%x: i32, %y: i32):
    %below = arith.cmpi slt, %x, %y : i32
    iree_linalg_ext.yield %below : i1
  } -> tensor<2xi32>, tensor<2xi32>
  return %sums#0, %sorted, %top#1, %least#1 : tensor<2x4xi32>, tensor<2x4xi32>, tensor<2x3xi32>, tensor<2xi32>
}

// RUN: run %s -e indexed --input '0=3x2xi32=1 2 3 4 5 6' --input '1=3xi32=2 0 2'
// OUT: ret0: 3x2xi32=[5 6][1 2][5 6]
// OUT: ret1: 3x2xi32=[4 6][3 4][11 14]
// RUN: run %s -e indexed --input 0=3x2xi32=1 --input '1=3xi32=2 3 0'
// EXIT: 1
// ERR: index 3 is out of bounds for dimension 0, of size 3
func.func @indexed(%a: tensor<3x2xi32>, %rows: tensor<3xi32>) -> (tensor<3x2xi32>, tensor<3x2xi32>) {
  %picked = iree_linalg_ext.gather dimension_map = [0] ins(%a, %rows : tensor<3x2xi32>, tensor<3xi32>)
    outs(%a : tensor<3x2xi32>) -> tensor<3x2xi32>
  %added = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false)
      ins(%a, %rows : tensor<3x2xi32>, tensor<3xi32>) outs(%a : tensor<3x2xi32>) {
  ^bb0(%x: i32, %y: i32):
    %sum = arith.addi %x, %y : i32
    iree_linalg_ext.yield %sum : i32
  } -> tensor<3x2xi32>
  return %picked, %added : tensor<3x2xi32>, tensor<3x2xi32>
}

// RUN: run %s -e columns --input '0=1x4x1xi32=1 2 3 4'
// OUT: ret0: 1x3x2xi32=[[1 2][2 3][3 4]]
// OUT: ret1: 1x3x3xi32=[[9 1 9][2 3 9][4 9 9]]
func.func @columns(%x: tensor<1x4x1xi32>) -> (tensor<1x3x2xi32>, tensor<1x3x3xi32>) {
  %empty = tensor.empty() : tensor<1x3x2xi32>
  %older = iree_linalg_ext.im2col strides = [1] dilations = [1] kernel_size = [2] m_offset = [0] * [1] k_offset = [0] * [1]
    batch_pos = [0] m_pos = [1] k_pos = [2] input_k_perm = [0, 1]
    ins(%x : tensor<1x4x1xi32>) outs(%empty : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  %nine = arith.constant 9 : i32
  %wider = tensor.empty() : tensor<1x3x3xi32>
  %padded = iree_linalg_ext.im2col strides = [2] dilations = [1] kernel_size = [2] offsets = [0, 0, 0]
    output_sizes = [[1], [3], [2, 1]] batch_pos = [0] m_pos = [1] k_pos = [2] input_k_perm = [0, 1] output_perm = [0, 1, 2]
    input_pad_low = [0, 1, 0] input_pad_high = [0, 1, 0] output_pad_low = [0, 0, 0] output_pad_high = [0, 0, 1]
    pad_value(%nine : i32) ins(%x : tensor<1x4x1xi32>) outs(%wider : tensor<1x3x3xi32>) -> tensor<1x3x3xi32>
  return %older, %padded : tensor<1x3x2xi32>, tensor<1x3x3xi32>
}

// The scores are 0 and ln 3 in both rows, and the mask hides the second key from the first.
// RUN: run %s -e attention --input 0=2x1xf32=2 --input '1=2x1xf32=0 1.0986123' --input '2=2x1xf32=4 8' --expect 'ret0=2x1xf32=4 7'
func.func @attention(%q: tensor<2x1xf32>, %k: tensor<2x1xf32>, %v: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %scale = arith.constant 0.5 : f32
  %mask = arith.constant dense<[[true, false], [true, true]]> : tensor<2x2xi1>
  %r = iree_linalg_ext.attention {indexing_maps = [
        affine_map<(m, n, d, k) -> (m, d)>, affine_map<(m, n, d, k) -> (k, d)>, affine_map<(m, n, d, k) -> (k, n)>,
        affine_map<(m, n, d, k) -> ()>, affine_map<(m, n, d, k) -> (m, k)>, affine_map<(m, n, d, k) -> (m, n)>]}
      ins(%q, %k, %v, %scale, %mask : tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, f32, tensor<2x2xi1>)
      outs(%q : tensor<2x1xf32>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> tensor<2x1xf32>
  return %r : tensor<2x1xf32>
}

// The input is 1 2 3 4 with the bits of its indices reversed.
// RUN: run %s -e fft --input '0=4xf32=1 3 2 4' --expect 'ret0=4xf32=10 -2 -2 -2' --expect 'ret1=4xf32=0 2 0 -2' --atol 1e-5
func.func @fft(%real: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zeros = arith.constant dense<0.0> : tensor<4xf32>
  %half:2 = iree_linalg_ext.fft ins(%c1 : index) outs(%real, %zeros : tensor<4xf32>, tensor<4xf32>) : tensor<4xf32>, tensor<4xf32>
  %all:2 = iree_linalg_ext.fft ins(%c2 : index) outs(%half#0, %half#1 : tensor<4xf32>, tensor<4xf32>) : tensor<4xf32>, tensor<4xf32>
  return %all#0, %all#1 : tensor<4xf32>, tensor<4xf32>
}

// RUN: run %s -e nibbles --input '0=2xi8=33 67'
// OUT: ret0: 4xi8=1 2 3 4
// OUT: ret1: 1xi16=17185
func.func @nibbles(%bytes: tensor<2xi8>) -> (tensor<4xi8>, tensor<1xi16>) {
  %narrow = iree_tensor_ext.bitcast %bytes : tensor<2xi8> -> tensor<4xi4>
  %each = arith.extui %narrow : tensor<4xi4> to tensor<4xi8>
  %wide = iree_tensor_ext.bitcast %narrow : tensor<4xi4> -> tensor<1xi16>
  return %each, %wide : tensor<4xi8>, tensor<1xi16>
}

// Too many scores to hold at once. The region leaves each query only the key of its own number.
// RUN: run %s -e long_attention --expect 'ret0=3x1xf32=0 1049 2098'
func.func @long_attention() -> tensor<3x1xf32> {
  %scale = arith.constant 1.0 : f32
  %hidden = arith.constant 0xFF800000 : f32
  %zeros = arith.constant dense<0.0> : tensor<2100x1xf32>
  %v = tensor.generate {
  ^bb0(%k: index, %n: index):
    %number = arith.index_cast %k : index to i32
    %value = arith.sitofp %number : i32 to f32
    tensor.yield %value : f32
  } : tensor<2100x1xf32>
  %r = iree_linalg_ext.attention {indexing_maps = [
        affine_map<(m, n, d, k) -> (m, d)>, affine_map<(m, n, d, k) -> (k, d)>, affine_map<(m, n, d, k) -> (k, n)>,
        affine_map<(m, n, d, k) -> ()>, affine_map<(m, n, d, k) -> (m, n)>]}
      ins(%zeros, %zeros, %v, %scale : tensor<2100x1xf32>, tensor<2100x1xf32>, tensor<2100x1xf32>, f32)
      outs(%zeros : tensor<2100x1xf32>) {
  ^bb0(%score: f32):
    %m = iree_linalg_ext.index 0 : index
    %k = iree_linalg_ext.index 1 : index
    %own = arith.cmpi eq, %m, %k : index
    %kept = arith.select %own, %score, %hidden : f32
    iree_linalg_ext.yield %kept : f32
  } -> tensor<2100x1xf32>
  %some = tensor.extract_slice %r[0, 0] [3, 1] [1049, 1] : tensor<2100x1xf32> to tensor<3x1xf32>
  return %some : tensor<3x1xf32>
}
