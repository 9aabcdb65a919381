// An update never shows in a value that is still to be used.

// RUN: run %s -e old_views --input '0=4xi32=1 2 3 4'
// OUT: ret0: 2xi32=2 4
// OUT: ret1: 4xi32=0 4 6 8
// OUT: ret2: 4xi32=0 0 4 6
func.func @old_views(%in: tensor<4xi32>) -> (tensor<2xi32>, tensor<4xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %t = arith.addi %in, %in : tensor<4xi32>
  %front = tensor.extract_slice %t[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %updated = tensor.insert %zero into %t[%c0] : tensor<4xi32>
  %again = tensor.insert %zero into %updated[%c0] : tensor<4xi32>
  %moved = tensor.extract_slice %again[0] [3] [1] : tensor<4xi32> to tensor<3xi32>
  %shifted = tensor.insert_slice %moved into %again[1] [3] [1] : tensor<3xi32> into tensor<4xi32>
  return %front, %updated, %shifted : tensor<2xi32>, tensor<4xi32>, tensor<4xi32>
}

// RUN: run %s -e swaps --input '0=2xi32=1 2' --input '1=2xi32=10 20'
// OUT: ret0: 2xi32=21 42
// OUT: ret1: 2xi32=32 64
func.func @swaps(%a: tensor<2xi32>, %b: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %b) -> (tensor<2xi32>, tensor<2xi32>) {
    %sum = arith.addi %x, %y : tensor<2xi32>
    scf.yield %y, %sum : tensor<2xi32>, tensor<2xi32>
  }
  return %r#0, %r#1 : tensor<2xi32>, tensor<2xi32>
}

// Copying the tensor on each turn would take a million million steps.
// RUN: run %s -e marks --input 0=index=1000000
// OUT: ret0: 4xi32=999996 7 999998 7
func.func @marks(%n: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %start = tensor.splat %seven[%n] : tensor<?xi32>
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%t = %start) -> tensor<?xi32> {
    %odd = arith.index_cast %i : index to i1
    %next = scf.if %odd -> tensor<?xi32> {
      scf.yield %t : tensor<?xi32>
    } else {
      %value = arith.index_cast %i : index to i32
      %marked = tensor.insert %value into %t[%i] : tensor<?xi32>
      scf.yield %marked : tensor<?xi32>
    }
    scf.yield %next : tensor<?xi32>
  }
  %from = arith.subi %n, %c4 : index
  %last = tensor.extract_slice %all[%from] [4] [1] : tensor<?xi32> to tensor<4xi32>
  return %last : tensor<4xi32>
}

// RUN: run %s -e doubles --input '0=3xi32=1 2 3' --input 1=i1=1
// OUT: ret0: 3xi32=16 32 48
// OUT: ret1: 2xi32=16 32
// RUN: run %s -e doubles --input '0=3xi32=1 2 3' --input 1=i1=0
// OUT: ret1: 3xi32=1 2 3
func.func @doubles(%start: tensor<3xi32>, %short: i1) -> (tensor<3xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10 : i32
  %large = scf.while (%t = %start) : (tensor<3xi32>) -> tensor<3xi32> {
    %twice = arith.addi %t, %t : tensor<3xi32>
    %first = tensor.extract %twice[%c0] : tensor<3xi32>
    %small = arith.cmpi slt, %first, %ten : i32
    scf.condition(%small) %twice : tensor<3xi32>
  } do {
  ^bb0(%t: tensor<3xi32>):
    scf.yield %t : tensor<3xi32>
  }
  %chosen = scf.if %short -> tensor<?xi32> {
    %part = tensor.extract_slice %large[0] [2] [1] : tensor<3xi32> to tensor<2xi32>
    %cast = tensor.cast %part : tensor<2xi32> to tensor<?xi32>
    scf.yield %cast : tensor<?xi32>
  } else {
    %cast = tensor.cast %start : tensor<3xi32> to tensor<?xi32>
    scf.yield %cast : tensor<?xi32>
  }
  return %large, %chosen : tensor<3xi32>, tensor<?xi32>
}

// RUN: run %s -e buffers --input '0=2xi32=1 2'
// OUT: ret0: 2xi32=1 2
// OUT: ret1: 2xi32=2 4
func.func @buffers(%m: memref<2xi32>) -> (tensor<2xi32>, memref<2xi32>) {
  %before = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  %twice = arith.addi %before, %before : tensor<2xi32>
  bufferization.materialize_in_destination %twice in writable %m : (tensor<2xi32>, memref<2xi32>) -> ()
  %copy = bufferization.clone %m : memref<2xi32> to memref<2xi32>
  return %before, %copy : tensor<2xi32>, memref<2xi32>
}

// RUN: run %s -e grows --input '0=2xi32=1 2'
// OUT: ret0: 4xi32=1 2 1 2
func.func @grows(%start: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%t = %start) -> tensor<?xi32> {
    %longer = tensor.concat dim(0) %t, %t : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    scf.yield %longer : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}
