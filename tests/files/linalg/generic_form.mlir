// Generic form: one plus a matrix times its transpose, a row at a time, and the sums of the rows.
// RUN: run %s --input '0=2x3xi32=1 2 3 4 5 6' --input 1=index=2
// OUT: ret0: 2x2xi32=[15 33][33 78]
// OUT: ret1: 2xi32=48 111
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<2x3xi32>, index) -> (tensor<2x2xi32>, tensor<2xi32>), sym_name = "main"}> ({
  ^bb0(%arg0: tensor<2x3xi32>, %arg1: index):
    %0 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %1 = "tensor.empty"() : () -> tensor<2x2xi32>
    %2 = "linalg.fill"(%0, %1) <{operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%arg9: i32, %arg10: i32):
      "linalg.yield"(%arg9) : (i32) -> ()
    }) : (i32, tensor<2x2xi32>) -> tensor<2x2xi32>
    %3 = "scf.forall"(%arg1, %2) <{operandSegmentSizes = array<i32: 0, 1, 0, 1>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: -9223372036854775808>}> ({
    ^bb0(%arg4: index, %arg5: tensor<2x2xi32>):
      %7 = "tensor.extract_slice"(%arg0, %arg4) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: -9223372036854775808, 0>, static_sizes = array<i64: 1, 3>, static_strides = array<i64: 1, 1>}> : (tensor<2x3xi32>, index) -> tensor<3xi32>
      %8 = "tensor.extract_slice"(%arg5, %arg4) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: -9223372036854775808, 0>, static_sizes = array<i64: 1, 2>, static_strides = array<i64: 1, 1>}> : (tensor<2x2xi32>, index) -> tensor<2xi32>
      %9 = "linalg.matvec"(%arg0, %7, %8) <{operandSegmentSizes = array<i32: 2, 1>}> ({
      ^bb0(%arg6: i32, %arg7: i32, %arg8: i32):
        %10 = "arith.muli"(%arg6, %arg7) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        %11 = "arith.addi"(%arg8, %10) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
        "linalg.yield"(%11) : (i32) -> ()
      }) {linalg.memoized_indexing_maps = [#map, #map1, #map2]} : (tensor<2x3xi32>, tensor<3xi32>, tensor<2xi32>) -> tensor<2xi32>
      "scf.forall.in_parallel"() ({
        "tensor.parallel_insert_slice"(%9, %arg5, %arg4) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>, static_offsets = array<i64: -9223372036854775808, 0>, static_sizes = array<i64: 1, 2>, static_strides = array<i64: 1, 1>}> : (tensor<2xi32>, tensor<2x2xi32>, index) -> ()
      }) : () -> ()
    }) : (index, tensor<2x2xi32>) -> tensor<2x2xi32>
    %4 = "arith.constant"() <{value = dense<0> : tensor<2xi32>}> : () -> tensor<2xi32>
    %5 = "linalg.reduce"(%3, %4) <{dimensions = array<i64: 1>}> ({
    ^bb0(%arg2: i32, %arg3: i32):
      %6 = "arith.addi"(%arg3, %arg2) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
      "linalg.yield"(%6) : (i32) -> ()
    }) : (tensor<2x2xi32>, tensor<2xi32>) -> tensor<2xi32>
    "func.return"(%3, %5) : (tensor<2x2xi32>, tensor<2xi32>) -> ()
  }) : () -> ()
}) : () -> ()
