// Named ops that LLVM has since removed or moved. The values are NumPy's.
// RUN: run %s
!bytes = tensor<2x2xi8>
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
  %0 = linalg.matmul_transpose_a ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  call @print_matrix(%0) : (!matrix) -> ()
  // LINE: ( ( 84, 230 ), ( 262, 420 ) )
  %1 = linalg.matmul_transpose_b ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  call @print_matrix(%1) : (!matrix) -> ()
  // LINE: ( ( 93, 177 ), ( 339, 411 ) )
  %2 = linalg.batch_matmul_transpose_a ins(%as, %bs : !batch, !batch) outs(%cs : !batch) -> !batch
  call @print_batch(%2) : (!batch) -> ()
  // LINE: ( ( ( 105, 197 ), ( 300, 396 ) ), ( ( -113, -113 ), ( -250, -394 ) ) )
  %3 = linalg.batch_matmul_transpose_b ins(%as, %bs : !batch, !batch) outs(%cs : !batch) -> !batch
  call @print_batch(%3) : (!batch) -> ()
  // LINE: ( ( ( 102, 203 ), ( 306, 399 ) ), ( ( -31, -216 ), ( -249, -476 ) ) )
  %bytes = arith.constant dense<[[1, -2], [3, 4]]> : !bytes
  %4 = linalg.matmul_unsigned ins(%bytes, %bytes : !bytes, !bytes) outs(%c : !matrix) -> !matrix
  call @print_matrix(%4) : (!matrix) -> ()
  // LINE: ( ( 863, 1470 ), ( 315, 1178 ) )

  %5 = linalg.elemwise_binary {fun = #linalg.binary_fn<max_unsigned>}
    ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  call @print_matrix(%5) : (!matrix) -> ()
  // LINE: ( ( 5, -2 ), ( -7, 8 ) )
  // The default function is `add`.
  %6 = linalg.elemwise_binary ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  call @print_matrix(%6) : (!matrix) -> ()
  // LINE: ( ( 6, 4 ), ( -4, 12 ) )
  %floats = arith.constant dense<[1.5, -1.5]> : tensor<2xf32>
  %floor = linalg.elemwise_unary {fun = #linalg.unary_fn<floor>}
    ins(%floats : tensor<2xf32>) outs(%floats : tensor<2xf32>) -> tensor<2xf32>
  %c1 = arith.constant 1 : index
  %7 = tensor.extract %floor[%c1] : tensor<2xf32>
  vector.print %7 : f32
  // LINE: -2

  %ragged = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %padding = arith.constant -1 : i32
  %packed = tensor.pack %ragged padding_value(%padding : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1]
    inner_tiles = [2] into %cs : tensor<2x3xi32> -> !batch
  call @print_batch(%packed) : (!batch) -> ()
  // LINE: ( ( ( 1, 2 ), ( 4, 5 ) ), ( ( 3, -1 ), ( 6, -1 ) ) )
  %tall = tensor.empty() : tensor<4x2xi32>
  %unpacked = tensor.unpack %bs inner_dims_pos = [0] inner_tiles = [2] into %tall : !batch -> tensor<4x2xi32>
  %8 = tensor.extract_slice %unpacked[1, 0] [2, 2] [1, 1] : tensor<4x2xi32> to !matrix
  call @print_matrix(%8) : (!matrix) -> ()
  // LINE: ( ( 0, -1 ), ( 3, 4 ) )

  %buffer = bufferization.to_memref %b : memref<2x2xi32>
  %9 = memref.load %buffer[%c1, %c1] : memref<2x2xi32>
  vector.print %9 : i32
  // LINE: 8
  return
}
