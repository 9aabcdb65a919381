// RUN: run %s -e rearrange --expect '0=8xi32=1 5 2 6 3 7 4 8' --expect '1=8xi32=1 1 2 2 3 3 4 4' --expect '2=8xi32=2 4 6 8 1 3 5 7' --expect '3=8xi32=1 2 3 4 5 6 7 8'
// RUN: run %s -e gather --input 0=i32=0 --expect '1=8xi32=4 4 1 2 5 8 7 5'
// RUN: run %s -e gather --input 0=i32=1 --input 1=8xi32
// EXIT: 1
// ERR: out-of-bounds
// RUN: run %s -e odd_size
// EXIT: 2
// ERR: powers of two
tt.func @rearrange(%transposed: !tt.ptr<i32>, %stretched: !tt.ptr<i32>, %halves: !tt.ptr<i32>, %joined: !tt.ptr<i32>) {
  %x = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
  %t = tt.trans %x {order = array<i32: 1, 0>} : tensor<2x4xi32> -> tensor<4x2xi32>
  %t_flat = tt.reshape %t : tensor<4x2xi32> -> tensor<8xi32>
  tt.call @store(%t_flat, %transposed) : (tensor<8xi32>, !tt.ptr<i32>) -> ()

  %range = tt.make_range {start = 1 : i32, end = 5 : i32} : tensor<4xi32>
  %column = tt.expand_dims %range {axis = 1 : i32} : tensor<4xi32> -> tensor<4x1xi32>
  %s = tt.broadcast %column : tensor<4x1xi32> -> tensor<4x2xi32>
  %s_flat = tt.reshape %s : tensor<4x2xi32> -> tensor<8xi32>
  tt.call @store(%s_flat, %stretched) : (tensor<8xi32>, !tt.ptr<i32>) -> ()

  %pairs = tt.reshape %x allow_reorder : tensor<2x4xi32> -> tensor<4x2xi32>
  %odd, %even = tt.split %pairs : tensor<4x2xi32> -> tensor<4xi32>
  %h = tt.cat %even, %odd : tensor<4xi32> -> tensor<8xi32>
  tt.call @store(%h, %halves) : (tensor<8xi32>, !tt.ptr<i32>) -> ()
  %j = tt.join %odd, %even : tensor<4xi32> -> tensor<4x2xi32>
  %j_flat = tt.reshape %j : tensor<4x2xi32> -> tensor<8xi32>
  tt.call @store(%j_flat, %joined) : (tensor<8xi32>, !tt.ptr<i32>) -> ()
  tt.return
}

tt.func @gather(%shift: i32, %out: !tt.ptr<i32>) {
  %x = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
  %columns = arith.constant dense<[[3, 3, 0, 1], [0, 3, 2, 0]]> : tensor<2x4xi32>
  %one = tt.splat %shift : i32 -> tensor<1xi32>
  %scalar = tt.unsplat %one : tensor<1xi32>
  %shifts = tt.splat %scalar : i32 -> tensor<2x4xi32>
  %indices = arith.addi %columns, %shifts : tensor<2x4xi32>
  %g = tt.gather %x[%indices] {axis = 1 : i32} : (tensor<2x4xi32>, tensor<2x4xi32>) -> tensor<2x4xi32>
  %g_flat = tt.reshape %g : tensor<2x4xi32> -> tensor<8xi32>
  tt.call @store(%g_flat, %out) : (tensor<8xi32>, !tt.ptr<i32>) -> ()
  tt.return
}

tt.func @odd_size() {
  %range = tt.make_range {start = 0 : i32, end = 6 : i32} : tensor<6xi32>
  tt.return
}

tt.func private @store(%values: tensor<8xi32>, %out: !tt.ptr<i32>) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %bases = tt.splat %out : !tt.ptr<i32> -> tensor<8x!tt.ptr<i32>>
  %pointers = tt.addptr %bases, %range : tensor<8x!tt.ptr<i32>>, tensor<8xi32>
  tt.store %pointers, %values : tensor<8x!tt.ptr<i32>>
  tt.return
}
