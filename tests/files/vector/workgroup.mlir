// Vectors of a whole workgroup: each of two workgroups finds, for its 2 rows of 100, the sum of `row[j] * j` over the
// columns, 64 at a time under a mask, and the lane with the largest share of it.
// RUN: run %s --input 0=4x100xi32=2 --input 1=4xi32 --input 2=4xi32 --expect 1=4xi32=9900 --expect 2=4xi32=35
#workgroups = #iree_codegen.translation_info<pipeline = LLVMGPUVectorDistribute workgroup_size = [64, 1, 1] subgroup_size = 64>
#layout = #iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [2, 1], outer_tile = [1, 1], thread_tile = [1, 64],
  element_tile = [1, 1], subgroup_strides = [0, 0], thread_strides = [0, 1]>
func.func @weighted(%rows: memref<4x100xi32>, %sums: memref<4xi32>, %places: memref<4xi32>) attributes {translation_info = #workgroups} {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %none = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : vector<2x64xi32>
  %start = arith.constant dense<0> : vector<2xi32>
  scf.forall (%row) = (0) to (4) step (2) {
    %partial = scf.for %column = %c0 to %c100 step %c64 iter_args(%so_far = %zeros) -> vector<2x64xi32> {
      %left = arith.subi %c100, %column : index
      %mask = vector.create_mask %c2, %left : vector<2x64xi1>
      %read = vector.mask %mask {
        vector.transfer_read %rows[%row, %column], %none {in_bounds = [true, true]} : memref<4x100xi32>, vector<2x64xi32>
      } : vector<2x64xi1> -> vector<2x64xi32>
      %tile = iree_vector_ext.to_layout %read to layout(#layout) : vector<2x64xi32>
      %steps = vector.step : vector<64xindex>
      %first = vector.broadcast %column : index to vector<64xindex>
      %columns = arith.addi %first, %steps : vector<64xindex>
      %narrow = arith.index_cast %columns : vector<64xindex> to vector<64xi32>
      %weights = vector.broadcast %narrow : vector<64xi32> to vector<2x64xi32>
      %terms = arith.muli %tile, %weights : vector<2x64xi32>
      %next = arith.addi %so_far, %terms : vector<2x64xi32>
      scf.yield %next : vector<2x64xi32>
    }
    %turned = vector.transpose %partial, [1, 0] : vector<2x64xi32> to vector<64x2xi32>
    %total = vector.multi_reduction <add>, %turned, %start [0] : vector<64x2xi32> to vector<2xi32>
    vector.transfer_write %total, %sums[%row] {in_bounds = [true]} : vector<2xi32>, memref<4xi32>
    // Lane 35 has added columns 35 and 99.
    %best, %place = iree_vector_ext.arg_compare dimension(1) ins(%partial : vector<2x64xi32>)
      inits(%start, %start : vector<2xi32>, vector<2xi32>) {
    ^bb0(%new: i32, %old: i32):
      %larger = arith.cmpi sgt, %new, %old : i32
      iree_vector_ext.yield %larger : i1
    } -> vector<2xi32>, vector<2xi32>
    vector.transfer_write %place, %places[%row] {in_bounds = [true]} : vector<2xi32>, memref<4xi32>
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  return
}
