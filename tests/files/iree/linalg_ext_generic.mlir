// Generic form: the running sums of a sorted list.
// RUN: run %s --input '0=4xi32=4 1 3 2' --expect '1=4xi32=1 3 6 10'
"builtin.module"() ({
  "func.func"() <{function_type = (memref<4xi32>, memref<4xi32>) -> (), sym_name = "main"}> ({
  ^bb0(%arg0: memref<4xi32>, %arg1: memref<4xi32>):
    %0 = "iree_codegen.load_from_buffer"(%arg0) : (memref<4xi32>) -> tensor<4xi32>
    %1 = "tensor.empty"() : () -> tensor<4xi32>
    %2 = "arith.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %3 = "iree_linalg_ext.sort"(%0, %1) <{dimension = 0 : i64, is_stable = false, operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%arg4: i32, %arg5: i32):
      %6 = "arith.cmpi"(%arg4, %arg5) <{predicate = 3 : i64}> : (i32, i32) -> i1
      "iree_linalg_ext.yield"(%6) : (i1) -> ()
    }) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    %4:2 = "iree_linalg_ext.scan"(%3, %1, %2) <{dimension = 0 : i64, inclusive = true}> ({
    ^bb0(%arg2: i32, %arg3: i32):
      %5 = "arith.addi"(%arg2, %arg3) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
      "iree_linalg_ext.yield"(%5) : (i32) -> ()
    }) : (tensor<4xi32>, tensor<4xi32>, tensor<i32>) -> (tensor<4xi32>, tensor<i32>)
    "iree_codegen.store_to_buffer"(%4#0, %arg1) : (tensor<4xi32>, memref<4xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
