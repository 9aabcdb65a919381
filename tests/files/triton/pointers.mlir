// SIM-ONLY: WGSL has no addresses
// RUN: run %s --input '0=2xi32=1 2' --input '1=2xi32=3 4' --expect '2=2xi32=2 3' --expect '3=2xi32=7 4'
tt.func @choose(%a: !tt.ptr<i32>, %b: !tt.ptr<i32>, %out: !tt.ptr<i32>, %filled: !tt.ptr<i32>) {
  %first = arith.constant dense<[true, false]> : tensor<2xi1>
  %second = arith.constant dense<[false, true]> : tensor<2xi1>
  %bytes = arith.constant dense<[4, 0]> : tensor<2xi64>
  %sevens = arith.constant dense<7> : tensor<2xi32>
  %range = tt.make_range {start = 0 : i32, end = 2 : i32} : tensor<2xi32>
  %as = tt.splat %a : !tt.ptr<i32> -> tensor<2x!tt.ptr<i32>>
  %bs = tt.splat %b : !tt.ptr<i32> -> tensor<2x!tt.ptr<i32>>
  %mixed = arith.select %first, %as, %bs : tensor<2xi1>, tensor<2x!tt.ptr<i32>>
  %addresses = tt.ptr_to_int %mixed : tensor<2x!tt.ptr<i32>> -> tensor<2xi64>
  %moved = arith.addi %addresses, %bytes : tensor<2xi64>
  %untyped = tt.int_to_ptr %moved : tensor<2xi64> -> tensor<2x!tt.ptr<i8>>
  %pointers = tt.bitcast %untyped : tensor<2x!tt.ptr<i8>> -> tensor<2x!tt.ptr<i32>>
  %x = tt.load %pointers {isVolatile = true} : tensor<2x!tt.ptr<i32>>
  %outs = tt.splat %out : !tt.ptr<i32> -> tensor<2x!tt.ptr<i32>>
  %to = tt.addptr %outs, %range : tensor<2x!tt.ptr<i32>>, tensor<2xi32>
  tt.store %to, %x : tensor<2x!tt.ptr<i32>>

  %from = tt.addptr %bs, %range : tensor<2x!tt.ptr<i32>>, tensor<2xi32>
  %y = tt.load %from, %second, %sevens : tensor<2x!tt.ptr<i32>>
  %fills = tt.splat %filled : !tt.ptr<i32> -> tensor<2x!tt.ptr<i32>>
  %there = tt.addptr %fills, %range : tensor<2x!tt.ptr<i32>>, tensor<2xi32>
  tt.store %there, %y : tensor<2x!tt.ptr<i32>>
  tt.return
}
