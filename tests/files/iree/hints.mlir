// IREE's barriers to optimisation and its hints give their operand back.

// RUN: run %s -e on_tensors --input '0=4xf32=0 1 0 -2' --expect '1=2xi32=1065353216 -1073741824'
#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>,
                                           #hal.pipeline.binding<storage_buffer>]>
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xi32>>
!pair = tensor<2xf32>
func.func @on_tensors() {
  %in = hal.interface.binding.subspan layout(#layout) binding(0) : !in
  %out = hal.interface.binding.subspan layout(#layout) binding(1) : !out
  %tied = flow.dispatch.tie_shape %in : !in
  %0 = iree_tensor_ext.dispatch.tensor.load %tied, offsets = [1], sizes = [2], strides = [2] : !in -> !pair
  %1 = iree_tensor_ext.compute_barrier.start %0 : !pair -> !pair
  %2 = iree_codegen.fusion_barrier %1 : !pair
  %3 = iree_gpu.buffer_resource_cast %2 : !pair
  %4 = iree_gpu.value_barrier %3 : !pair
  %5 = util.optimization_barrier %4 : !pair
  %6 = iree_tensor_ext.compute_barrier.end %5 : !pair -> !pair
  %7 = flow.tensor.bitcast %6 : !pair -> tensor<2xi32>
  iree_tensor_ext.dispatch.tensor.store %7, %out, offsets = [0], sizes = [2], strides = [1] : tensor<2xi32> -> !out
  return
}

// RUN: run %s -e on_memrefs --block 2 --input '0=8xi32=1 2 3 4 5 6 7 8' --expect '0=8xi32=5 6 7 8 1 2 3 4'
!tile = memref<8xi32, #gpu.address_space<workgroup>>
func.func @on_memrefs(%data: memref<8xi32>) {
  %thread = gpu.thread_id x
  %tid = iree_codegen.index_hint %thread(#iree_gpu.lane_increment<2>) : index
  %own = affine.apply affine_map<(thread) -> (thread * 4)>(%tid)
  %other = affine.apply affine_map<(thread) -> (4 - thread * 4)>(%tid)
  %plain = memref.alloc() : !tile
  %tile = iree_codegen.swizzle_hint %plain[#iree_codegen.rotate_rows<8, 4>] : !tile
  %0 = vector.load %data[%own] : memref<8xi32>, vector<4xi32>
  vector.store %0, %tile[%own] : !tile, vector<4xi32>
  gpu.barrier
  %1 = vector.load %tile[%other] : !tile, vector<4xi32>
  vector.store %1, %data[%own] : memref<8xi32>, vector<4xi32>
  return
}

// A thread's part of a splat is the same under any layout, and converting it back gives the whole.
// RUN: run %s -e on_vectors
func.func @on_vectors() {
  %whole = arith.constant dense<7> : vector<4xi32>
  %part = iree_vector_ext.to_simt %whole : vector<4xi32> -> vector<2xi32>
  vector.print %part : vector<2xi32>
  // LINE: ( 7, 7 )
  %0 = iree_vector_ext.to_simd %part : vector<2xi32> -> vector<4xi32>
  vector.print %0 : vector<4xi32>
  // LINE: ( 7, 7, 7, 7 )
  return
}

// RUN: run %s -e on_scalars
util.func private @round_up(%x: index) -> index {
  %alignment = util.unfoldable_constant 16 : index
  %aligned = util.align %x, %alignment : index
  util.return %aligned : index
}
util.func @on_scalars() {
  %buffer = memref.alloc() : memref<7x32xi32>
  %view = memref.subview %buffer[1, 3] [5, 4] [1, 2] : memref<7x32xi32> to memref<5x4xi32, strided<[32, 2], offset: 35>>
  %base, %offset, %sizes:2, %strides:2 = iree_codegen.extract_strided_metadata %view
    : memref<5x4xi32, strided<[32, 2], offset: 35>> -> memref<i32>, index, index, index, index, index
  %0 = vector.from_elements %offset, %sizes#0, %sizes#1, %strides#0, %strides#1 : vector<5xindex>
  vector.print %0 : vector<5xindex>
  // LINE: ( 35, 5, 4, 32, 2 )
  %1 = util.call @round_up(%offset) : (index) -> index
  vector.print %1 : index
  // LINE: 48
  %2 = util.call @round_up(%strides#0) : (index) -> index
  vector.print %2 : index
  // LINE: 32
  util.return
}
