// Linalg's named products. Each adds to its output. The values are mlir-runner's.
// RUN: run %s
!row = tensor<2xi32>
!tiles = tensor<2x1x1x2x2xi32>
!matrix = tensor<2x2xi32>
!batch = tensor<2x2x2xi32>

func.func private @print_matrix(%tensor: !matrix) {
  %c0 = arith.constant 0 : index
  %padding = arith.constant 0 : i32
  %vector = vector.transfer_read %tensor[%c0, %c0], %padding : !matrix, vector<2x2xi32>
  vector.print %vector : vector<2x2xi32>
  return
}

func.func private @print_batch(%tensor: !batch) {
  %c0 = arith.constant 0 : index
  %padding = arith.constant 0 : i32
  %vector = vector.transfer_read %tensor[%c0, %c0, %c0], %padding : !batch, vector<2x2x2xi32>
  vector.print %vector : vector<2x2x2xi32>
  return
}

func.func @main() {
  %a = arith.constant dense<[[1, -2], [3, 4]]> : !matrix
  %b = arith.constant dense<[[5, 6], [-7, 8]]> : !matrix
  %c = arith.constant dense<[[100, 200], [300, 400]]> : !matrix
  %as = arith.constant dense<[[[1, -2], [3, 4]], [[5, 6], [-7, 8]]]> : !batch
  %bs = arith.constant dense<[[[2, 0], [1, -1]], [[3, 9], [4, -6]]]> : !batch
  %cs = arith.constant dense<[[[100, 200], [300, 400]], [[-100, -200], [-300, -400]]]> : !batch
  %0 = linalg.batch_matmul ins(%as, %bs : !batch, !batch) outs(%cs : !batch) -> !batch
  call @print_batch(%0) : (!batch) -> ()
  // LINE: ( ( ( 100, 202 ), ( 310, 396 ) ), ( ( -61, -191 ), ( -289, -511 ) ) )
  %1 = linalg.batch_reduce_matmul ins(%as, %bs : !batch, !batch) outs(%c : !matrix) -> !matrix
  call @print_matrix(%1) : (!matrix) -> ()
  // LINE: ( ( 139, 211 ), ( 321, 285 ) )
  %2 = linalg.batch_matvec ins(%bs, %a : !batch, !matrix) outs(%c : !matrix) -> !matrix
  call @print_matrix(%2) : (!matrix) -> ()
  // LINE: ( ( 102, 203 ), ( 345, 388 ) )
  %3 = linalg.batch_vecmat ins(%a, %bs : !matrix, !batch) outs(%c : !matrix) -> !matrix
  call @print_matrix(%3) : (!matrix) -> ()
  // LINE: ( ( 100, 202 ), ( 325, 403 ) )
  %zero_a = arith.constant 1 : i32
  %zero_b = arith.constant -2 : i32
  %4 = linalg.quantized_batch_matmul ins(%as, %bs, %zero_a, %zero_b : !batch, !batch, i32, i32)
    outs(%cs : !batch) -> !batch
  call @print_batch(%4) : (!batch) -> ()
  // LINE: ( ( ( 91, 197 ), ( 317, 407 ) ), ( ( -50, -176 ), ( -298, -516 ) ) )

  %row = arith.constant dense<[3, -1]> : !row
  %vecmat = linalg.vecmat ins(%row, %b : !row, !matrix) outs(%row : !row) -> !row
  %start = arith.constant dense<1000> : tensor<i32>
  %dot = linalg.dot ins(%vecmat, %row : !row, !row) outs(%start : tensor<i32>) -> tensor<i32>
  %5 = tensor.extract %dot[] : tensor<i32>
  vector.print %5 : i32
  // LINE: 1066

  // Two tiles along K, of one tile along M and N.
  %lhs = tensor.expand_shape %as [[0, 1], [2], [3]] output_shape [1, 2, 2, 2] : !batch into tensor<1x2x2x2xi32>
  %rhs = tensor.expand_shape %bs [[0, 1], [2], [3]] output_shape [1, 2, 2, 2] : !batch into tensor<1x2x2x2xi32>
  %acc = tensor.expand_shape %c [[0, 1, 2], [3]] output_shape [1, 1, 2, 2] : !matrix into tensor<1x1x2x2xi32>
  %tiled = linalg.mmt4d ins(%lhs, %rhs : tensor<1x2x2x2xi32>, tensor<1x2x2x2xi32>)
    outs(%acc : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  %6 = tensor.collapse_shape %tiled [[0, 1, 2], [3]] : tensor<1x1x2x2xi32> into !matrix
  call @print_matrix(%6) : (!matrix) -> ()
  // LINE: ( ( 171, 187 ), ( 357, 323 ) )

  %left = tensor.expand_shape %as [[0, 1, 2], [3], [4]] output_shape [2, 1, 1, 2, 2] : !batch into !tiles
  %right = tensor.expand_shape %bs [[0, 1, 2], [3], [4]] output_shape [2, 1, 1, 2, 2] : !batch into !tiles
  %sums = tensor.expand_shape %cs [[0, 1, 2], [3], [4]] output_shape [2, 1, 1, 2, 2] : !batch into !tiles
  %batched = linalg.batch_mmt4d ins(%left, %right : !tiles, !tiles) outs(%sums : !tiles) -> !tiles
  %7 = tensor.collapse_shape %batched [[0, 1, 2], [3], [4]] : !tiles into !batch
  call @print_batch(%7) : (!batch) -> ()
  // LINE: ( ( ( 102, 203 ), ( 306, 399 ) ), ( ( -31, -216 ), ( -249, -476 ) ) )

  // Each of two channels has its own filter.
  %image = arith.constant dense<[[[1, 10], [2, 20], [3, 30], [4, 40]], [[5, 50], [6, 60], [7, 70], [8, 80]]]>
    : tensor<2x4x2xi32>
  %8 = linalg.depthwise_conv_1d_nwc_wc {dilations = dense<2> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>}
    ins(%image, %a : tensor<2x4x2xi32>, !matrix) outs(%cs : !batch) -> !batch
  call @print_batch(%8) : (!batch) -> ()
  // LINE: ( ( ( 110, 300 ), ( 314, 520 ) ), ( ( -74, -20 ), ( -270, -200 ) ) )
  return
}
