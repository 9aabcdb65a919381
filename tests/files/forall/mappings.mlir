// scf.forall at each level, and as each kind of worker.

// Workgroups take partial tiles, subgroups take rows, and lanes take elements. Each tile is summed down its columns.
// RUN: run %s -e nested --subgroup-size 4 --block 8,1,1 --input '0=3x5xi32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15'
// OUT: ret0: 5xi32=158 197 242 293 350
func.func @nested(%a: tensor<3x5xi32>) -> tensor<5xi32> {
  %zeros = arith.constant dense<0> : tensor<5xi32>
  %r = scf.forall (%j) = (0) to (5) step (3) shared_outs(%out = %zeros) -> (tensor<5xi32>) {
    %n = affine.min affine_map<(j) -> (5 - j, 3)>(%j)
    %tile = tensor.extract_slice %a[0, %j] [3, %n] [1, 1] : tensor<3x5xi32> to tensor<3x?xi32>
    %empty = tensor.empty(%n) : tensor<3x?xi32>
    %squares = scf.forall (%i) in (3) shared_outs(%rows = %empty) -> (tensor<3x?xi32>) {
      %row = tensor.extract_slice %tile[%i, 0] [1, %n] [1, 1] : tensor<3x?xi32> to tensor<?xi32>
      %squared = arith.muli %row, %row : tensor<?xi32>
      %blank = tensor.empty(%n) : tensor<?xi32>
      %copied = scf.forall (%k) in (%n) shared_outs(%line = %blank) -> (tensor<?xi32>) {
        %one = tensor.extract_slice %squared[%k] [1] [1] : tensor<?xi32> to tensor<1xi32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %one into %line[%k] [1] [1] : tensor<1xi32> into tensor<?xi32>
        }
      } {mapping = [#iree_gpu.lane_id<0>]}
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %copied into %rows[%i, 0] [1, %n] [1, 1] : tensor<?xi32> into tensor<3x?xi32>
      }
    } {mapping = [#gpu.warp<linear_dim_0>]}
    %start = tensor.extract_slice %out[%j] [%n] [1] : tensor<5xi32> to tensor<?xi32>
    %sums = linalg.reduce { arith.addi } ins(%squares : tensor<3x?xi32>) outs(%start : tensor<?xi32>) dimensions = [0]
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sums into %out[%j] [%n] [1] : tensor<?xi32> into tensor<5xi32>
    }
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  return %r : tensor<5xi32>
}

// Thread-level code in a loop over workgroups gives the same on the loop's own grid and on any other.
// RUN: run %s -e spread --block 2,1,1 --expect '0=2x3x2xi32=0 1 10 11 20 21 100 101 110 111 120 121'
// RUN: run %s -e spread --block 2,1,1 --grid 4,1,1 --expect '0=2x3x2xi32=0 1 10 11 20 21 100 101 110 111 120 121'
// RUN: run %s -e spread --block 2,1,1 --grid 2,2,2 --expect '0=2x3x2xi32=0 1 10 11 20 21 100 101 110 111 120 121'
func.func @spread(%out: memref<2x3x2xi32>) {
  %t = gpu.thread_id x
  scf.forall (%y, %x) in (2, 3) {
    %n = affine.apply affine_map<(y, x, t) -> (100 * y + 10 * x + t)>(%y, %x, %t)
    %value = arith.index_cast %n : index to i32
    memref.store %value, %out[%y, %x, %t] : memref<2x3x2xi32>
  } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>]}
  return
}

// Code that is not yet spread over threads runs once in each workgroup.
// RUN: run %s -e once --input 0=2x4xi32=1 --expect '0=2x4xi32=3 2 2 2 3 2 2 2'
func.func @once(%m: memref<2x4xi32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  scf.forall (%i) in (2) {
    %row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<2x4xi32> to memref<4xi32, strided<[1], offset: ?>>
    linalg.add ins(%row, %row : memref<4xi32, strided<[1], offset: ?>>, memref<4xi32, strided<[1], offset: ?>>)
               outs(%row : memref<4xi32, strided<[1], offset: ?>>)
    %first = memref.load %m[%i, %c0] : memref<2x4xi32>
    %more = arith.addi %first, %one : i32
    memref.store %more, %m[%i, %c0] : memref<2x4xi32>
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  return
}

// RUN: run %s -e overlaps --input '0=3xi32=1 2 3'
// EXIT: 1
// ERR: data-race
func.func @overlaps(%a: tensor<3xi32>) -> tensor<3xi32> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %a) -> (tensor<3xi32>) {
    %front = tensor.extract_slice %a[0] [2] [1] : tensor<3xi32> to tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %front into %out[%i] [2] [1] : tensor<2xi32> into tensor<3xi32>
    }
  }
  return %r : tensor<3xi32>
}
