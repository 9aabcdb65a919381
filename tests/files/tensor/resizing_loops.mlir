// Loops of the host whose tensors change their sizes.

// One tensor grows, and the other, which keeps its size, takes values from it.
// RUN: run %s -e append --input '0=1xi32=5' --input 1=i32=3 --expect 'ret0=4xi32=5 6 7 8' --expect 'ret1=3xi32=5 6 7'
// RUN: run %s -e append --input '0=1xi32=5' --input 1=i32=0 --expect ret0=1xi32=5 --expect ret1=3xi32=0
func.func @append(%start: tensor<?xi32>, %count: i32) -> (tensor<?xi32>, tensor<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %zeros = arith.constant dense<0> : tensor<3xi32>
  %n = arith.index_cast %count : i32 to index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%list = %start, %seen = %zeros) -> (tensor<?xi32>, tensor<3xi32>) {
    %last = tensor.extract %list[%i] : tensor<?xi32>
    %next = arith.addi %last, %one : i32
    %tail = tensor.from_elements %next : tensor<1xi32>
    %longer = tensor.concat dim(0) %list, %tail : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
    %noted = tensor.insert %last into %seen[%i] : tensor<3xi32>
    scf.yield %longer, %noted : tensor<?xi32>, tensor<3xi32>
  }
  return %r#0, %r#1 : tensor<?xi32>, tensor<3xi32>
}

// RUN: run %s -e halve --input '0=8xi32=1 2 3 4 5 6 7 8' --expect ret0=1xi32=36
func.func @halve(%start: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.while (%t = %start) : (tensor<?xi32>) -> tensor<?xi32> {
    %size = tensor.dim %t, %c0 : tensor<?xi32>
    %goes_on = arith.cmpi ugt, %size, %c1 : index
    scf.condition(%goes_on) %t : tensor<?xi32>
  } do {
  ^bb0(%t: tensor<?xi32>):
    %size = tensor.dim %t, %c0 : tensor<?xi32>
    %half = arith.shrui %size, %c1 : index
    %low = tensor.extract_slice %t[0] [%half] [1] : tensor<?xi32> to tensor<?xi32>
    %high = tensor.extract_slice %t[%half] [%half] [1] : tensor<?xi32> to tensor<?xi32>
    %sums = arith.addi %low, %high : tensor<?xi32>
    scf.yield %sums : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// The second tensor changes its size only because the first does.
// RUN: run %s -e lag --input '0=2xi32=1 2' --expect 'ret0=8xi32=1 2 1 2 1 2 1 2'
func.func @lag(%start: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %start, %b = %start) -> (tensor<?xi32>, tensor<?xi32>) {
    %twice = tensor.concat dim(0) %a, %a : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    scf.yield %twice, %a : tensor<?xi32>, tensor<?xi32>
  }
  return %r#1 : tensor<?xi32>
}

// Each iteration frees the buffer of the one before.
// RUN: run %s -e shrink --input 0=1000xi32=7 --expect ret0=2xi32=7 --max-memory 16K
func.func @shrink(%start: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c998 = arith.constant 998 : index
  %r = scf.for %i = %c0 to %c998 step %c1 iter_args(%t = %start) -> tensor<?xi32> {
    %size = tensor.dim %t, %c0 : tensor<?xi32>
    %fewer = arith.subi %size, %c1 : index
    %rest = tensor.extract_slice %t[1] [%fewer] [1] : tensor<?xi32> to tensor<?xi32>
    scf.yield %rest : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}
// SIM-ONLY: a thousand launches would each compile a shader
