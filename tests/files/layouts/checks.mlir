// A layout that does not fit its vector, its partner or its intrinsic is an error that names the field.
// RUN: run %s -e fits
// LINE: 16
// RUN: run %s -e wrong_rank
// EXIT: 2
// ERR: `batch_tile` has rank 1, but `vector<32x16xf16>` has rank 2
// RUN: run %s -e too_small
// EXIT: 2
// ERR: covers 16 of the 32 elements of dimension 0: subgroup_tile 1 × batch_tile 1
// RUN: run %s -e overlaps
// EXIT: 2
// ERR: `thread_strides` overlap
// RUN: run %s -e wrong_lanes
// EXIT: 2
// ERR: the layout of the left operand does not fit MFMA_F32_16x16x16_F16: `thread_strides` is 4 along M
// RUN: run %s -e wrong_subgroups
// EXIT: 2
// ERR: the layouts of the left operand and the accumulator differ in `subgroup_tile`
// RUN: run %s -e no_intrinsic
// EXIT: 2
// ERR: the layouts of the left operand and the right operand differ in `thread_tile`
#lhs = #iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [2, 1], outer_tile = [1, 1], thread_tile = [16, 4],
  element_tile = [1, 4], subgroup_strides = [0, 0], thread_strides = [1, 16]>
#rhs = #iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [1, 1], outer_tile = [1, 1], thread_tile = [16, 4],
  element_tile = [1, 4], subgroup_strides = [0, 0], thread_strides = [1, 16]>
#acc = #iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [2, 1], outer_tile = [1, 1], thread_tile = [4, 16],
  element_tile = [4, 1], subgroup_strides = [0, 0], thread_strides = [16, 1]>
#flat = #iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [2], outer_tile = [1, 1], thread_tile = [16, 4],
  element_tile = [1, 4], subgroup_strides = [0, 0], thread_strides = [1, 16]>
#overlapping = #iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [2, 1], outer_tile = [1, 1], thread_tile = [16, 4],
  element_tile = [1, 4], subgroup_strides = [0, 0], thread_strides = [1, 8]>
#by_rows = #iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [2, 1], outer_tile = [1, 1], thread_tile = [16, 4],
  element_tile = [1, 4], subgroup_strides = [0, 0], thread_strides = [4, 1]>
#split = #iree_vector_ext.nested_layout<subgroup_tile = [2, 1], batch_tile = [1, 1], outer_tile = [1, 1], thread_tile = [16, 4],
  element_tile = [1, 4], subgroup_strides = [1, 0], thread_strides = [1, 16]>
#serial = #iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [1, 1], outer_tile = [1, 1], thread_tile = [16, 1],
  element_tile = [1, 16], subgroup_strides = [0, 0], thread_strides = [1, 0]>
#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
func.func @fits() {
  %ones = arith.constant dense<1.0> : vector<32x16xf16>
  %square = arith.constant dense<1.0> : vector<16x16xf16>
  %zeros = arith.constant dense<0.0> : vector<32x16xf32>
  %a = iree_vector_ext.to_layout %ones to layout(#lhs) : vector<32x16xf16>
  %b = iree_vector_ext.to_layout %square to layout(#rhs) : vector<16x16xf16>
  %c = iree_vector_ext.to_layout %zeros to layout(#acc) : vector<32x16xf32>
  %d = vector.contract #matmul %a, %b, %c {iree.amdgpu.mma = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>}
    : vector<32x16xf16>, vector<16x16xf16> into vector<32x16xf32>
  %last = vector.extract %d[31, 15] : f32 from vector<32x16xf32>
  vector.print %last : f32
  return
}
func.func @wrong_rank(%v: vector<32x16xf16>) {
  %0 = iree_vector_ext.to_layout %v to layout(#flat) : vector<32x16xf16>
  return
}
func.func @too_small(%v: vector<32x16xf16>) {
  %0 = iree_vector_ext.to_layout %v to layout(#rhs) : vector<32x16xf16>
  return
}
func.func @overlaps(%v: vector<32x16xf16>) {
  %0 = iree_vector_ext.to_layout %v to layout(#overlapping) : vector<32x16xf16>
  return
}
func.func @wrong_lanes(%v: vector<32x16xf16>, %b: vector<1x1x16x16xf16>, %c: vector<2x1x16x16xf32>) {
  %laid = iree_vector_ext.to_layout %v to layout(#by_rows) : vector<32x16xf16>
  %split = vector.shape_cast %laid : vector<32x16xf16> to vector<2x16x1x16xf16>
  %a = vector.transpose %split, [0, 2, 1, 3] : vector<2x16x1x16xf16> to vector<2x1x16x16xf16>
  %d = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
    kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>
  } : vector<2x1x16x16xf16>, vector<1x1x16x16xf16> into vector<2x1x16x16xf32>
  return
}
func.func @wrong_subgroups() {
  %ones = arith.constant dense<1.0> : vector<32x16xf16>
  %square = arith.constant dense<1.0> : vector<16x16xf16>
  %zeros = arith.constant dense<0.0> : vector<32x16xf32>
  %a = iree_vector_ext.to_layout %ones to layout(#split) : vector<32x16xf16>
  %b = iree_vector_ext.to_layout %square to layout(#rhs) : vector<16x16xf16>
  %c = iree_vector_ext.to_layout %zeros to layout(#acc) : vector<32x16xf32>
  %d = vector.contract #matmul %a, %b, %c {iree.amdgpu.mma = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>}
    : vector<32x16xf16>, vector<16x16xf16> into vector<32x16xf32>
  return
}
func.func @no_intrinsic() {
  %ones = arith.constant dense<1.0> : vector<32x16xf16>
  %square = arith.constant dense<1.0> : vector<16x16xf16>
  %zeros = arith.constant dense<0.0> : vector<32x16xf32>
  %a = iree_vector_ext.to_layout %ones to layout(#lhs) : vector<32x16xf16>
  %b = iree_vector_ext.to_layout %square to layout(#serial) : vector<16x16xf16>
  %c = iree_vector_ext.to_layout %zeros to layout(#acc) : vector<32x16xf32>
  %d = vector.contract #matmul %a, %b, %c
    : vector<32x16xf16>, vector<16x16xf16> into vector<32x16xf32>
  return
}
