// Before IREE distributes a reduction's vectors, the workgroup shares them, though a barrier is already there.
// RUN: run %s --input 0=2x32xf32=1 --input 1=2xf32 --expect 1=2xf32=64
!tile = memref<32xf32, #gpu.address_space<workgroup>>
func.func @twice_the_sum(%in: memref<2x32xf32>, %out: memref<2xf32>) attributes {
    translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.spirv_pipeline<SubgroupReduce> workgroup_size = [32, 1, 1]>} {
  %c0 = arith.constant 0 : index
  scf.forall (%row) in (2) {
    %tile = memref.alloc() : !tile
    %zero = arith.constant 0.0 : f32
    %terms = vector.transfer_read %in[%row, %c0], %zero : memref<2x32xf32>, vector<32xf32>
    vector.transfer_write %terms, %tile[%c0] : vector<32xf32>, !tile
    %old = vector.transfer_read %tile[%c0], %zero : !tile, vector<32xf32>
    %new = arith.addf %old, %terms : vector<32xf32>
    vector.transfer_write %new, %tile[%c0] : vector<32xf32>, !tile
    gpu.barrier
    %sums = vector.transfer_read %tile[%c0], %zero : !tile, vector<32xf32>
    %sum = vector.reduction <add>, %sums : vector<32xf32> into f32
    memref.store %sum, %out[%row] : memref<2xf32>
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  return
}
