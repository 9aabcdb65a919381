// RUN: run %s -e scale --grid 2 --input '0=6xf32=1 2 3 4 5 6' --input 1=i32=6 --input 2=i32=6 --expect '0=6xf32=2 4 6 8 10 12'
// RUN: run %s -e scale --grid 2 --input 0=6xf32=1 --input 1=i32=7 --input 2=i32=6
// EXIT: 1
// ERR: out-of-bounds
// RUN: run %s -e scale --grid 2 --input 0=6xf32=1 --input 1=i32=5 --input 2=i32=6 --expect 0=6xf32=2
// EXIT: 1
// ERR: a masked-off element of a load
// RUN: run %s -e reverse_twice --input '0=4xi32=1 2 3 4' --expect '0=4xi32=2 4 6 8'
// RUN: run %s -e reverse_twice --input 0=4xi32=1 --grid 2
// EXIT: 1
// ERR: data-race
tt.func @scale(%data: !tt.ptr<f32>, %loaded: i32, %stored: i32) {
  %c4 = arith.constant 4 : i32
  %program = tt.get_program_id x : i32
  %first = arith.muli %program, %c4 : i32
  %firsts = tt.splat %first : i32 -> tensor<4xi32>
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %index = arith.addi %firsts, %range : tensor<4xi32>
  %bases = tt.splat %data : !tt.ptr<f32> -> tensor<4x!tt.ptr<f32>>
  %pointers = tt.addptr %bases, %index : tensor<4x!tt.ptr<f32>>, tensor<4xi32>
  %loads = tt.call @below(%index, %loaded) : (tensor<4xi32>, i32) -> tensor<4xi1>
  %stores = tt.call @below(%index, %stored) : (tensor<4xi32>, i32) -> tensor<4xi1>
  %x = tt.load %pointers, %loads cacheModifier = ca evictionPolicy = evict_last : tensor<4x!tt.ptr<f32>>
  %y = arith.addf %x, %x : tensor<4xf32>
  tt.store %pointers, %y, %stores : tensor<4x!tt.ptr<f32>>
  tt.return
}

tt.func private @below(%index: tensor<4xi32>, %end: i32) -> tensor<4xi1> {
  %ends = tt.splat %end : i32 -> tensor<4xi32>
  %holds = arith.cmpi slt, %index, %ends : tensor<4xi32>
  tt.return %holds : tensor<4xi1>
}

// The ops of one program happen in order, with no barrier between them.
tt.func @reverse_twice(%data: !tt.ptr<i32>) {
  %last = arith.constant dense<3> : tensor<4xi32>
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %reversed = arith.subi %last, %range : tensor<4xi32>
  %bases = tt.splat %data : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>>
  %forward = tt.addptr %bases, %range : tensor<4x!tt.ptr<i32>>, tensor<4xi32>
  %backward = tt.addptr %bases, %reversed : tensor<4x!tt.ptr<i32>>, tensor<4xi32>
  %x = tt.load %forward : tensor<4x!tt.ptr<i32>>
  tt.store %backward, %x : tensor<4x!tt.ptr<i32>>
  %y = tt.load %forward : tensor<4x!tt.ptr<i32>>
  %z = arith.addi %y, %y : tensor<4xi32>
  tt.store %backward, %z : tensor<4x!tt.ptr<i32>>
  tt.return
}
