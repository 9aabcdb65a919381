// Loops over workgroups within each other, and beside work that has none yet.

// RUN: run %s -e split --input '0=2x4xi32=1 2 3 4 5 6 7 8'
// OUT: ret0: 2x2xi32=[3 7][11 15]
func.func @split(%a: tensor<2x4xi32>) -> tensor<2x2xi32> {
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  %r = scf.forall (%part) in (2) shared_outs(%all = %zeros) -> (tensor<2x2xi32>) {
    %from = affine.apply affine_map<(part) -> (2 * part)>(%part)
    %column = tensor.extract_slice %all[0, %part] [2, 1] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
    %sums = scf.forall (%row) in (2) shared_outs(%out = %column) -> (tensor<2xi32>) {
      %terms = tensor.extract_slice %a[%row, %from] [1, 2] [1, 1] : tensor<2x4xi32> to tensor<1x2xi32>
      %start = tensor.extract_slice %out[%row] [1] [1] : tensor<2xi32> to tensor<1xi32>
      %sum = linalg.reduce { arith.addi } ins(%terms : tensor<1x2xi32>) outs(%start : tensor<1xi32>) dimensions = [1]
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %sum into %out[%row] [1] [1] : tensor<1xi32> into tensor<2xi32>
      }
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sums into %all[0, %part] [2, 1] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
    }
  } {mapping = [#iree_linalg_ext.split_reduction_mapping<0>]}
  return %r : tensor<2x2xi32>
}

// The scatter leaves the padding to a loop that writes the buffer itself.
// RUN: run %s -e padded --input '0=2xi32=1 2' --expect '1=4xi32=1 2 7 7'
func.func @padded(%in: memref<2xi32>, %out: memref<4xi32>) {
  %true = arith.constant true
  %seven = arith.constant 7 : i32
  %a = iree_codegen.load_from_buffer %in : memref<2xi32> -> tensor<2xi32>
  %empty = tensor.empty() : tensor<4xi32>
  %r = iree_linalg_ext.map_store %a into %empty {
  ^bb0(%i: index):
    iree_linalg_ext.yield %i, %true : index, i1
  } : tensor<2xi32> into tensor<4xi32> -> tensor<4xi32>
  iree_codegen.store_to_buffer %r, %out : tensor<4xi32> into memref<4xi32>
  scf.forall (%i) = (2) to (4) step (1) {
    memref.store %seven, %out[%i] : memref<4xi32>
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  return
}

// Bufferization leaves copies of a buffer onto itself in every thread. They touch nothing.
// RUN: run %s -e self_copy --block 4,1,1 --expect '0=4xi32=0 1 2 3'
#same = affine_map<(i) -> (i)>
func.func @self_copy(%out: memref<4xi32>) {
  %t = gpu.thread_id x
  %value = arith.index_cast %t : index to i32
  memref.store %value, %out[%t] : memref<4xi32>
  memref.copy %out, %out : memref<4xi32> to memref<4xi32>
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%out : memref<4xi32>) outs(%out : memref<4xi32>) {
  ^bb0(%x: i32, %unused: i32):
    linalg.yield %x : i32
  }
  return
}
