// RUN: run %s -e from_host --input '0=3x2xf32=1 2 3 4 5 6' --input 1=i32=3 --input 2=i32=2 --input 3=i64=2 --input 4=i64=1 --expect '0=3x2xf32=5 6 0 0 10 12'
// RUN: run %s -e from_host --tensor-map 0=2x2:nan --input '0=3x2xf32=1 2 3 4 5 6' --input 1=i32=3 --input 2=i32=2 --input 3=i64=2 --input 4=i64=1 --expect '0=3x2xf32=5 6 nan nan 10 12'
// RUN: run %s -e rows --input '0=3x2xf32=1 2 3 4 5 6' --expect '0=3x2xf32=2 0 6 0 5 6'
// RUN: run %s -e block_pointer --input '0=3x2xf32=1 2 3 4 5 6' --expect '0=3x2xf32=5 6 0 0 5 6'
tt.func @from_host(%array: !tt.tensordesc<2x2xf32>, %rows: i32, %columns: i32, %row_stride: i64, %column_stride: i64) {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %none = ub.poison : !tt.tensordesc<2x2xf32>
  %has_rows = arith.cmpi sgt, %rows, %c0 : i32
  %chosen = arith.select %has_rows, %array, %none : !tt.tensordesc<2x2xf32>
  %edge = tt.descriptor_load %chosen[%c2, %c0] : !tt.tensordesc<2x2xf32> -> tensor<2x2xf32>
  tt.descriptor_store %array[%c0, %c0], %edge : !tt.tensordesc<2x2xf32>, tensor<2x2xf32>
  tt.descriptor_reduce add, %array[%c2, %c0], %edge : !tt.tensordesc<2x2xf32>, tensor<2x2xf32>
  tt.return
}

tt.func @rows(%data: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %s1 = arith.constant 1 : i64
  %s2 = arith.constant 2 : i64
  %from = arith.constant dense<[2, 0]> : tensor<2xi32>
  %to = arith.constant dense<[1, 0]> : tensor<2xi32>
  %array = tt.make_tensor_descriptor %data, [%c3, %c2], [%s2, %s1] : <f32>, <tensor<1x2xf32>>
  %x = tt.descriptor_gather %array[%from, %c1] : (!tt.tensordesc<tensor<1x2xf32>>, tensor<2xi32>, i32) -> tensor<2x2xf32>
  tt.descriptor_scatter %array[%to, %c0], %x : !tt.tensordesc<tensor<1x2xf32>>, tensor<2xi32>, i32, tensor<2x2xf32>
  tt.return
}

tt.func @block_pointer(%data: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %s1 = arith.constant 1 : i64
  %s2 = arith.constant 2 : i64
  %s3 = arith.constant 3 : i64
  %top = tt.make_tensor_ptr %data, [%s3, %s2], [%s2, %s1], [%c0, %c0] {order = array<i32: 1, 0>} : <tensor<2x2xf32>>
  %bottom = tt.advance %top, [%c2, %c0] : <tensor<2x2xf32>>
  %x = tt.load %bottom {boundaryCheck = array<i32: 0>, padding = 1 : i32} : !tt.ptr<tensor<2x2xf32>>
  tt.store %top, %x : !tt.ptr<tensor<2x2xf32>>
  tt.return
}
