// A transposition that pads.
// RUN: run %s -e map_load --input '0=2x2xi32=1 2 3 4' --expect 'ret0=2x3xi32=1 3 -1 2 4 -1'
func.func @map_load(%source: tensor<2x2xi32>) -> tensor<2x3xi32> {
  %empty = tensor.empty() : tensor<2x3xi32>
  %0 = iree_linalg_ext.map_load %source into %empty {
  ^bb0(%i: index, %j: index):
    %padding = arith.constant -1 : i32
    iree_linalg_ext.yield %j, %i, %padding : index, index, i32
  } : tensor<2x2xi32> into tensor<2x3xi32> -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// The two largest, in order, with their positions.
// RUN: run %s -e topk_v2 --input '0=5xi32=3 9 -4 12 7' --expect 'ret0=2xi32=12 9' --expect 'ret1=2xi32=3 1'
func.func @topk_v2(%values: tensor<5xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %lowest = arith.constant dense<-2147483648> : tensor<2xi32>
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %0:2 = iree_linalg_ext.topk_v2 dimension(0) is_sorted ins(%values : tensor<5xi32>)
    outs(%lowest, %zeros : tensor<2xi32>, tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32):
    %before = arith.cmpi sgt, %a, %b : i32
    iree_linalg_ext.yield %before : i1
  } -> tensor<2xi32>, tensor<2xi32>
  return %0#0, %0#1 : tensor<2xi32>, tensor<2xi32>
}

// RUN: run %s -e custom_op --input '0=2x3xi32=1 2 3 4 5 6' --input '1=2xi32=10 20' --expect 'ret0=2xi32=16 35'
func.func @custom_op(%rows: tensor<2x3xi32>, %start: tensor<2xi32>) -> tensor<2xi32> {
  %0 = iree_linalg_ext.custom_op {
      indexing_maps = [affine_map<(d0)[s0] -> (d0, s0)>, affine_map<(d0)[s0] -> (d0)>],
      iterator_types = [#iree_linalg_ext.iterator_type<parallel>]}
    ins(%rows : tensor<2x3xi32>) outs(%start : tensor<2xi32>) {
  ^bb0(%tile: tensor<?x?xi32>, %sums: tensor<?xi32>):
    %1 = linalg.reduce { arith.addi } ins(%tile : tensor<?x?xi32>) outs(%sums : tensor<?xi32>) dimensions = [1]
    iree_linalg_ext.yield %1 : tensor<?xi32>
  } -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
