// RUN: run %s -e reduce --expect '0=4xi32=6 8 17 4' --expect 1=1xi32=2
// RUN: run %s -e scan --expect '0=4xi32=1 12 123 1234' --expect '1=4xi32=4321 432 43 4'
// RUN: run %s -e count --expect '0=4xi32=1 0 3 1'
tt.func @reduce(%sums: !tt.ptr<i32>, %position: !tt.ptr<i32>) {
  %x = arith.constant dense<[[1, 2, 9, 3], [5, 6, 8, 1]]> : tensor<2x4xi32>
  %s = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tt.reduce.return %sum : i32
  }) : (tensor<2x4xi32>) -> tensor<4xi32>
  tt.call @store(%s, %sums) : (tensor<4xi32>, !tt.ptr<i32>) -> ()
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %best:2 = "tt.reduce"(%s, %range) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %i: i32, %b: i32, %j: i32):
    %wins = arith.cmpi sgt, %a, %b : i32
    %value = arith.select %wins, %a, %b : i32
    %index = arith.select %wins, %i, %j : i32
    tt.reduce.return %value, %index : i32, i32
  }) : (tensor<4xi32>, tensor<4xi32>) -> (i32, i32)
  tt.store %position, %best#1 : !tt.ptr<i32>
  tt.return
}

// To append digits is associative and does not commute.
tt.func @scan(%forward: !tt.ptr<i32>, %backward: !tt.ptr<i32>) {
  %digits = tt.make_range {start = 1 : i32, end = 5 : i32} : tensor<4xi32>
  %tens = arith.constant dense<10> : tensor<4xi32>
  %up, %up_scales = "tt.scan"(%digits, %tens) <{axis = 0 : i32, reverse = false}> ({
  ^bb0(%a: i32, %a_scale: i32, %b: i32, %b_scale: i32):
    %shifted = arith.muli %a, %b_scale : i32
    %number = arith.addi %shifted, %b : i32
    %scale = arith.muli %a_scale, %b_scale : i32
    tt.scan.return %number, %scale : i32, i32
  }) : (tensor<4xi32>, tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  tt.call @store(%up, %forward) : (tensor<4xi32>, !tt.ptr<i32>) -> ()
  %down, %down_scales = "tt.scan"(%digits, %tens) <{axis = 0 : i32, reverse = true}> ({
  ^bb0(%a: i32, %a_scale: i32, %b: i32, %b_scale: i32):
    %shifted = arith.muli %a, %b_scale : i32
    %number = arith.addi %shifted, %b : i32
    %scale = arith.muli %a_scale, %b_scale : i32
    tt.scan.return %number, %scale : i32, i32
  }) : (tensor<4xi32>, tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  tt.call @store(%down, %backward) : (tensor<4xi32>, !tt.ptr<i32>) -> ()
  tt.return
}

tt.func @count(%out: !tt.ptr<i32>) {
  %x = arith.constant dense<[2, 2, 0, 3, 1, 2, 4, -1]> : tensor<8xi32>
  %mask = arith.constant dense<[true, true, true, true, false, true, true, true]> : tensor<8xi1>
  %bins = tt.histogram %x, %mask : tensor<8xi32> -> tensor<4xi32>
  tt.call @store(%bins, %out) : (tensor<4xi32>, !tt.ptr<i32>) -> ()
  tt.return
}

tt.func private @store(%values: tensor<4xi32>, %out: !tt.ptr<i32>) {
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %bases = tt.splat %out : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>>
  %pointers = tt.addptr %bases, %range : tensor<4x!tt.ptr<i32>>, tensor<4xi32>
  tt.store %pointers, %values : tensor<4x!tt.ptr<i32>>
  tt.return
}
