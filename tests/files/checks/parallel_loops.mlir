// Iteration `i` adds to element `i % n`, so the iterations race unless `n` is at least their number.

// RUN: run %s -e parallel --input 0=4xi32=1 --input 1=i64=4 --expect 0=4xi32=2 --expect ret0=i32=4
// RUN: run %s -e parallel --input 0=4xi32=1 --input 1=i64=3
// EXIT: 1
// ERR: error[data-race]: one iteration
func.func private @increment(%m: memref<4xi32>, %i: index, %n: index) -> i32 {
  %at = arith.remui %i, %n : index
  %one = arith.constant 1 : i32
  %old = memref.load %m[%at] : memref<4xi32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %m[%at] : memref<4xi32>
  return %old : i32
}
func.func @parallel(%m: memref<4xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %sum = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%zero) -> i32 {
    %old = func.call @increment(%m, %i, %n) : (memref<4xi32>, index, index) -> i32
    scf.reduce(%old : i32) {
    ^bb0(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  return %sum : i32
}

// One loop ends before the next begins.
// RUN: run %s -e in_a_kernel --input 0=4xi32=1 --input 1=i64=4 --expect 0=4xi32=3
// RUN: run %s -e in_a_kernel --input 0=4xi32=1 --input 1=i64=2
// EXIT: 1
// ERR: error[data-race]: one iteration
func.func @in_a_kernel(%m: memref<4xi32>, %n: index) attributes {gpu.kernel} {
  affine.for %turn = 0 to 2 {
    affine.parallel (%i) = (0) to (4) {
      %old = func.call @increment(%m, %i, %n) : (memref<4xi32>, index, index) -> i32
    }
  }
  return
}

// RUN: run %s -e unmapped --input 0=4xi32=1 --input 1=i64=4 --expect 0=4xi32=2
// RUN: run %s -e unmapped --input 0=4xi32=1 --input 1=i64=3
// EXIT: 1
// ERR: error[data-race]: one iteration
func.func @unmapped(%m: memref<4xi32>, %n: index) {
  scf.forall (%i) in (4) {
    %old = func.call @increment(%m, %i, %n) : (memref<4xi32>, index, index) -> i32
  }
  return
}

// The iterations that race fall to the same thread.
// RUN: run %s -e mapped --block 2 --input 0=4xi32=1 --input 1=i64=4 --expect 0=4xi32=2
// RUN: run %s -e mapped --block 2 --input 0=4xi32=1 --input 1=i64=2
// EXIT: 1
// ERR: error[data-race]: one iteration
func.func @mapped(%m: memref<4xi32>, %n: index) {
  scf.forall (%i) in (4) {
    %old = func.call @increment(%m, %i, %n) : (memref<4xi32>, index, index) -> i32
  } {mapping = [#gpu.thread<x>]}
  return
}

// RUN: run %s -e unique --input '0=2xi32=1 2' --input '1=2x1xi32=1 0' --expect 'ret0=2xi32=2 1'
// RUN: run %s -e unique --input '0=2xi32=1 2' --input '1=2x1xi32=1 1'
// EXIT: 1
// ERR: error[data-race]
func.func @unique(%updates: tensor<2xi32>, %indices: tensor<2x1xi32>) -> tensor<2xi32> {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %r = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true) ins(%updates, %indices : tensor<2xi32>, tensor<2x1xi32>) outs(%zeros : tensor<2xi32>) {
  ^bb0(%update: i32, %old: i32):
    iree_linalg_ext.yield %update : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// Each iteration has the workgroup memory that it allocates to itself, and is checked for all other memory.
// RUN: run %s -e allocating --input 0=4xi32=1 --input 1=i64=4 --expect 0=4xi32=2
// RUN: run %s -e allocating --input 0=4xi32=1 --input 1=i64=3
// EXIT: 1
// ERR: error[data-race]: one iteration
// ERR: %m
!shared = memref<4xi32, #gpu.address_space<workgroup>>
func.func @allocating(%m: memref<4xi32>, %n: index) attributes {gpu.kernel} {
  affine.parallel (%i) = (0) to (4) {
    %own = memref.alloc() : !shared
    %x = arith.index_cast %i : index to i32
    affine.store %x, %own[0] : !shared
    %old = func.call @increment(%m, %i, %n) : (memref<4xi32>, index, index) -> i32
  }
  return
}

// Iterations over threads have their own private memory, and share workgroup memory. Those that race fall to one thread.
// RUN: run %s -e over_threads --block 2 --input 0=i64=4
// RUN: run %s -e over_threads --block 2 --input 0=i64=2
// EXIT: 1
// ERR: error[data-race]: one iteration
// ERR: %tile
!private = memref<1xi32, #gpu.address_space<private>>
func.func @over_threads(%n: index) attributes {gpu.kernel} {
  %tile = memref.alloc() : !shared
  %own = memref.alloca() : !private
  scf.forall (%i) in (4) {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %own[0] : !private
    %at = arith.remui %i, %n : index
    memref.store %x, %tile[%at] : !shared
  } {mapping = [#gpu.thread<x>]}
  return
}

// Iterations over workgroups have their own workgroup memory too.
// RUN: run %s -e over_workgroups --grid 2 --block 1 --input 0=4xi32=1 --input 1=i64=4 --expect 0=4xi32=2
// RUN: run %s -e over_workgroups --grid 2 --block 1 --input 0=4xi32=1 --input 1=i64=2
// EXIT: 1
// ERR: error[data-race]: one iteration
// ERR: %m
func.func @over_workgroups(%m: memref<4xi32>, %n: index) attributes {gpu.kernel} {
  %tile = memref.alloc() : !shared
  scf.forall (%i) in (4) {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %tile[0] : !shared
    %old = func.call @increment(%m, %i, %n) : (memref<4xi32>, index, index) -> i32
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  return
}
