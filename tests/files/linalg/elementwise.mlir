// Linalg's named elementwise ops. The values are mlir-runner's.
// RUN: run %s
!floats = tensor<4xf32>
!ints = tensor<4xi32>

func.func private @print_floats(%tensor: !floats) {
  %c0 = arith.constant 0 : index
  %padding = arith.constant 0.0 : f32
  %vector = vector.transfer_read %tensor[%c0], %padding : !floats, vector<4xf32>
  vector.print %vector : vector<4xf32>
  return
}

func.func private @print_ints(%tensor: !ints) {
  %c0 = arith.constant 0 : index
  %padding = arith.constant 0 : i32
  %vector = vector.transfer_read %tensor[%c0], %padding : !ints, vector<4xi32>
  vector.print %vector : vector<4xi32>
  return
}

func.func @main() {
  %x = arith.constant dense<[2.5, -3.5, 0.75, -0.25]> : !floats
  %y = arith.constant dense<[0.3, 1.0, 8.0, 100.0]> : !floats
  %floats = tensor.empty() : !floats
  %0 = linalg.abs ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%0) : (!floats) -> ()
  // LINE: ( 2.5, 3.5, 0.75, 0.25 )
  %1 = linalg.ceil ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%1) : (!floats) -> ()
  // LINE: ( 3, -3, 1, -0 )
  %2 = linalg.floor ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%2) : (!floats) -> ()
  // LINE: ( 2, -4, 0, -1 )
  %3 = linalg.round ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%3) : (!floats) -> ()
  // LINE: ( 3, -4, 1, -0 )
  %4 = linalg.negf ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%4) : (!floats) -> ()
  // LINE: ( -2.5, 3.5, -0.75, 0.25 )
  %5 = linalg.square ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%5) : (!floats) -> ()
  // LINE: ( 6.25, 12.25, 0.5625, 0.0625 )
  %6 = linalg.reciprocal ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%6) : (!floats) -> ()
  // LINE: ( 0.4, -0.285714, 1.33333, -4 )
  %7 = linalg.exp ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%7) : (!floats) -> ()
  // LINE: ( 12.1825, 0.0301974, 2.117, 0.778801 )
  %8 = linalg.erf ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%8) : (!floats) -> ()
  // LINE: ( 0.999593, -0.999999, 0.711156, -0.276326 )
  %9 = linalg.tanh ins(%x : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%9) : (!floats) -> ()
  // LINE: ( 0.986614, -0.998178, 0.635149, -0.244919 )
  %10 = linalg.log ins(%y : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%10) : (!floats) -> ()
  // LINE: ( -1.20397, 0, 2.07944, 4.60517 )
  %11 = linalg.sqrt ins(%y : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%11) : (!floats) -> ()
  // LINE: ( 0.547723, 1, 2.82843, 10 )
  %12 = linalg.rsqrt ins(%y : !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%12) : (!floats) -> ()
  // LINE: ( 1.82574, 1, 0.353553, 0.1 )
  %13 = linalg.sub ins(%y, %x : !floats, !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%13) : (!floats) -> ()
  // LINE: ( -2.2, 4.5, 7.25, 100.25 )
  %14 = linalg.mul ins(%y, %x : !floats, !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%14) : (!floats) -> ()
  // LINE: ( 0.75, -3.5, 6, -25 )
  %15 = linalg.div ins(%y, %x : !floats, !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%15) : (!floats) -> ()
  // LINE: ( 0.12, -0.285714, 10.6667, -400 )
  %16 = linalg.powf ins(%y, %x : !floats, !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%16) : (!floats) -> ()
  // LINE: ( 0.049295, 1, 4.75683, 0.316228 )
  %17 = linalg.max ins(%y, %x : !floats, !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%17) : (!floats) -> ()
  // LINE: ( 2.5, 1, 8, 100 )
  %18 = linalg.min ins(%y, %x : !floats, !floats) outs(%floats : !floats) -> !floats
  call @print_floats(%18) : (!floats) -> ()
  // LINE: ( 0.3, -3.5, 0.75, -0.25 )

  %i = arith.constant dense<[23, -23, 100, -7]> : !ints
  %j = arith.constant dense<[5, 5, -9, -7]> : !ints
  %ints = tensor.empty() : !ints
  %19 = linalg.div ins(%i, %j : !ints, !ints) outs(%ints : !ints) -> !ints
  call @print_ints(%19) : (!ints) -> ()
  // LINE: ( 4, -4, -11, 1 )
  %20 = linalg.div_unsigned ins(%i, %j : !ints, !ints) outs(%ints : !ints) -> !ints
  call @print_ints(%20) : (!ints) -> ()
  // LINE: ( 4, 858993454, 0, 1 )
  %21 = linalg.max ins(%i, %j : !ints, !ints) outs(%ints : !ints) -> !ints
  call @print_ints(%21) : (!ints) -> ()
  // LINE: ( 23, 5, 100, -7 )
  %22 = linalg.min ins(%i, %j : !ints, !ints) outs(%ints : !ints) -> !ints
  call @print_ints(%22) : (!ints) -> ()
  // LINE: ( 5, -23, -9, -7 )
  %mask = arith.constant dense<[true, false, false, true]> : tensor<4xi1>
  %23 = linalg.select ins(%mask, %i, %j : tensor<4xi1>, !ints, !ints) outs(%ints : !ints) -> !ints
  call @print_ints(%23) : (!ints) -> ()
  // LINE: ( 23, 5, -9, -7 )

  // A copy converts, as signed unless it says otherwise.
  %24 = linalg.copy ins(%i : !ints) outs(%floats : !floats) -> !floats
  call @print_floats(%24) : (!floats) -> ()
  // LINE: ( 23, -23, 100, -7 )
  %25 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%i : !ints) outs(%floats : !floats) -> !floats
  call @print_floats(%25) : (!floats) -> ()
  // LINE: ( 23, 4.29497e+09, 100, 4.29497e+09 )

  %low = arith.constant -10.0 : f64
  %high = arith.constant 30.0 : f64
  %seed = arith.constant 12345 : i32
  %square = tensor.empty() : tensor<2x2xf32>
  %random = linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%square : tensor<2x2xf32>)
    -> tensor<2x2xf32>
  %26 = tensor.collapse_shape %random [[0, 1]] : tensor<2x2xf32> into !floats
  call @print_floats(%26) : (!floats) -> ()
  // LINE: ( -3.90371, 6.37357, 26.508, -3.21468 )
  return
}
