// linalg.generic.

// A sum keeps the source's order: the ones are lost in the first row, and not in the second.
// RUN: run %s -e order --input '0=2x3xf32=16777216 1 1 1 1 16777216' --expect 'ret0=2xf32=16777216 16777218' --atol 0
func.func @order(%a: tensor<2x3xf32>) -> tensor<2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %sums = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                          iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x3xf32>) outs(%zeros : tensor<2xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %next = arith.addf %sum, %x : f32
    linalg.yield %next : f32
  } -> tensor<2xf32>
  return %sums : tensor<2xf32>
}

// RUN: run %s -e two_shapes --input '0=2x3xi32=1 2 3 4 5 6'
// OUT: ret0: 2x3xi32=[1 3 6][4 9 15]
// OUT: ret1: 2xi32=6 15
func.func @two_shapes(%a: tensor<2x3xi32>) -> (tensor<2x3xi32>, tensor<2xi32>) {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                         iterator_types = ["parallel", "reduction"]}
      outs(%a, %zeros : tensor<2x3xi32>, tensor<2xi32>) {
  ^bb0(%x: i32, %sum: i32):
    %next = arith.addi %sum, %x : i32
    linalg.yield %next, %next : i32, i32
  } -> (tensor<2x3xi32>, tensor<2xi32>)
  return %r#0, %r#1 : tensor<2x3xi32>, tensor<2xi32>
}

// Prime sizes leave a partial tile of lanes and a partial group of rows. With a[i, k] = i + k, element (i, j) of
// a times its transpose is 3ij + 3i + 3j + 5. The result counts those that are not.
// RUN: run %s -e large --input 0=index=1031
// OUT: ret0: i32=0
// RUN: run %s -e large --input 0=index=5
// OUT: ret0: i32=0
func.func @large(%n: index) -> i32 {
  %c0 = arith.constant 0 : i64
  %a = tensor.generate %n {
  ^bb0(%i: index, %k: index):
    %sum = arith.addi %i, %k : index
    %value = arith.index_cast %sum : index to i64
    tensor.yield %value : i64
  } : tensor<?x3xi64>
  %zeros = tensor.splat %c0[%n, %n] : tensor<?x?xi64>
  %square = linalg.contract
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %a : tensor<?x3xi64>, tensor<?x3xi64>) outs(%zeros : tensor<?x?xi64>) -> tensor<?x?xi64>
  %zero = arith.constant 0 : i32
  %none = tensor.splat %zero[%n] : tensor<?xi32>
  %wrong = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>],
                           iterator_types = ["reduction", "parallel"]}
      ins(%square : tensor<?x?xi64>) outs(%none : tensor<?xi32>) {
  ^bb0(%value: i64, %count: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %product = arith.muli %i, %j : index
    %want = affine.apply affine_map<(i, j, p) -> (3 * (i + j + p) + 5)>(%i, %j, %product)
    %got = arith.index_cast %value : i64 to index
    %differs = arith.cmpi ne, %got, %want : index
    %one = arith.extui %differs : i1 to i32
    %next = arith.addi %count, %one : i32
    linalg.yield %next : i32
  } -> tensor<?xi32>
  %start = tensor.splat %zero : tensor<i32>
  %all = linalg.reduce { arith.addi } ins(%wrong : tensor<?xi32>) outs(%start : tensor<i32>) dimensions = [0]
  %count = tensor.extract %all[] : tensor<i32>
  return %count : i32
}

// RUN: run %s -e unfilled --input 0=4xf32=1
// EXIT: 1
// ERR: uninitialized
func.func @unfilled(%a: memref<4xf32>, %out: memref<f32>) {
  linalg.dot ins(%a, %a : memref<4xf32>, memref<4xf32>) outs(%out : memref<f32>)
  return
}

// A tall, thin product has its lanes along the rows. Element (i, j) is 2ij + i + j + 1.
// RUN: run %s -e thin
// OUT: ret0: 2x2xi64=[1 33][601 39033]
func.func @thin() -> tensor<2x2xi64> {
  %a = tensor.generate {
  ^bb0(%i: index, %k: index):
    %sum = arith.addi %i, %k : index
    %value = arith.index_cast %sum : index to i64
    tensor.yield %value : i64
  } : tensor<601x2xi64>
  %b = tensor.extract_slice %a[0, 0] [33, 2] [1, 1] : tensor<601x2xi64> to tensor<33x2xi64>
  %zeros = arith.constant dense<0> : tensor<601x33xi64>
  %product = linalg.contract
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %b : tensor<601x2xi64>, tensor<33x2xi64>) outs(%zeros : tensor<601x33xi64>) -> tensor<601x33xi64>
  %corners = tensor.extract_slice %product[0, 0] [2, 2] [600, 32] : tensor<601x33xi64> to tensor<2x2xi64>
  return %corners : tensor<2x2xi64>
}

// Long rows are read in runs, and what is left over singly. Tripling and adding shows any step out of its place.
// RUN: run %s -e runs
// OUT: ret0: 2xi16=-6470 -19149
func.func @runs() -> tensor<2xi16> {
  %a = tensor.generate {
  ^bb0(%i: index, %k: index):
    %sum = arith.addi %i, %k : index
    %value = arith.index_cast %sum : index to i16
    tensor.yield %value : i16
  } : tensor<2x261xi16>
  %zeros = arith.constant dense<0> : tensor<2xi16>
  %three = arith.constant 3 : i16
  %r = linalg.reduce ins(%a : tensor<2x261xi16>) outs(%zeros : tensor<2xi16>) dimensions = [1]
    (%x: i16, %total: i16) {
      %scaled = arith.muli %total, %three : i16
      %next = arith.addi %scaled, %x : i16
      linalg.yield %next : i16
    }
  return %r : tensor<2xi16>
}
