// Tiled products of a 16x64 and a 64x16 matrix, whole and spread over lanes. Each prints how many of its elements
// differ from those of `linalg.matmul`.
// RUN: run %s --target gfx942
// OUT: permuted 0
// OUT: data-tiled 0
// OUT: column-major 0
// OUT: skinny 0
// RUN: run %s -e with_layouts
// OUT: by loops 0
#all = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
#once = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>]
#grid = affine_map<(i, j) -> (i, j)>
#row = #iree_vector_ext.nested_layout<subgroup_tile = [1], batch_tile = [1], outer_tile = [1], thread_tile = [1], element_tile = [1],
  subgroup_strides = [0], thread_strides = [0]>

func.func @pattern(%rows: index, %columns: index) -> tensor<?x?xf16> {
  %numbers = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %mixed = affine.apply affine_map<(i, j) -> ((i * 5 + j * 3 + (i floordiv 3) * 2 + j floordiv 5) mod 11 - 5)>(%i, %j)
    %integer = arith.index_cast %mixed : index to i32
    %float = arith.sitofp %integer : i32 to f16
    tensor.yield %float : f16
  } : tensor<?x?xf16>
  return %numbers : tensor<?x?xf16>
}

func.func @check(%got: tensor<16x16xf32>, %wanted: tensor<16x16xf32>) {
  %none = arith.constant dense<0> : tensor<i32>
  %wrong = linalg.generic {indexing_maps = [#grid, #grid, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
    ins(%got, %wanted : tensor<16x16xf32>, tensor<16x16xf32>) outs(%none : tensor<i32>) {
  ^bb0(%x: f32, %y: f32, %count: i32):
    %differs = arith.cmpf une, %x, %y : f32
    %one = arith.extui %differs : i1 to i32
    %more = arith.addi %count, %one : i32
    linalg.yield %more : i32
  } -> tensor<i32>
  %count = tensor.extract %wrong[] : tensor<i32>
  vector.print %count : i32
  return
}

// Both operands have K outermost, and A's tiles are transposed.
func.func @permuted(%a: tensor<16x64xf16>, %b: tensor<64x16xf16>, %zeros: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %empty = tensor.empty() : tensor<64x16xf16>
  %turned = linalg.transpose ins(%a : tensor<16x64xf16>) outs(%empty : tensor<64x16xf16>) permutation = [1, 0]
  %lhs = tensor.expand_shape %turned [[0, 1], [2]] output_shape [4, 16, 16] : tensor<64x16xf16> into tensor<4x16x16xf16>
  %rhs = tensor.expand_shape %b [[0, 1], [2]] output_shape [4, 16, 16] : tensor<64x16xf16> into tensor<4x16x16xf16>
  %product = iree_gpu.multi_mma %lhs, %rhs, %zeros {indexing_maps = #all, iterator_types = [#iree_gpu.iterator_type<reduction>],
    kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, lhs_permutation = array<i64: 1, 0>}
    : tensor<4x16x16xf16>, tensor<4x16x16xf16> into tensor<16x16xf32>
  return %product : tensor<16x16xf32>
}

// Beside layouts, tiles have the order of the loops and no permutation says so: B's are N by K here.
func.func @by_loops(%a: tensor<16x64xf16>, %b: tensor<64x16xf16>, %zeros: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f16
  %any = arith.constant dense<0> : vector<1xi32>
  %laid = iree_vector_ext.to_layout %any to layout(#row) : vector<1xi32>
  %rows = vector.transfer_read %a[%c0, %c0], %pad : tensor<16x64xf16>, vector<16x64xf16>
  %columns = vector.transfer_read %b[%c0, %c0], %pad : tensor<64x16xf16>, vector<64x16xf16>
  %a_split = vector.shape_cast %rows : vector<16x64xf16> to vector<1x16x4x16xf16>
  %b_split = vector.shape_cast %columns : vector<64x16xf16> to vector<4x16x1x16xf16>
  %lhs = vector.transpose %a_split, [0, 2, 1, 3] : vector<1x16x4x16xf16> to vector<1x4x16x16xf16>
  %rhs = vector.transpose %b_split, [0, 2, 3, 1] : vector<4x16x1x16xf16> to vector<4x1x16x16xf16>
  %acc = arith.constant dense<0.0> : vector<1x1x16x16xf32>
  %tiles = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%acc) <
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
    kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, semantics = #iree_gpu.mma_semantics<distributed = false, opaque = true>>
    : vector<1x4x16x16xf16>, vector<4x1x16x16xf16> into vector<1x1x16x16xf32>
  %square = vector.extract %tiles[0, 0] : vector<16x16xf32> from vector<1x1x16x16xf32>
  %product = vector.transfer_write %square, %zeros[%c0, %c0] : vector<16x16xf32>, tensor<16x16xf32>
  return %product : tensor<16x16xf32>
}

// K is 4 intrinsics of 4 lanes of 4 elements, and each lane's 16 lie together. So do its 4 rows of the result.
func.func @data_tiled(%a: tensor<16x64xf16>, %b: tensor<64x16xf16>, %zeros: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %a_split = tensor.expand_shape %a [[0], [1, 2, 3]] output_shape [16, 4, 4, 4] : tensor<16x64xf16> into tensor<16x4x4x4xf16>
  %b_split = tensor.expand_shape %b [[0, 1, 2], [3]] output_shape [4, 4, 4, 16] : tensor<64x16xf16> into tensor<4x4x4x16xf16>
  %tile = tensor.empty() : tensor<4x16x4x4xf16>
  %lhs = linalg.transpose ins(%a_split : tensor<16x4x4x4xf16>) outs(%tile : tensor<4x16x4x4xf16>) permutation = [2, 0, 1, 3]
  %rhs = linalg.transpose ins(%b_split : tensor<4x4x4x16xf16>) outs(%tile : tensor<4x16x4x4xf16>) permutation = [1, 3, 0, 2]
  %acc = arith.constant dense<0.0> : tensor<4x16x4xf32>
  %tiled = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%acc) {indexing_maps = #once, iterator_types = [],
    kind = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_F32_16x16x16_F16, intrinsics_k = 4, operands_interleaving_intrinsics_k = [0, 1]>,
    semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>}
    : tensor<4x16x4x4xf16>, tensor<4x16x4x4xf16> into tensor<4x16x4xf32>
  %empty = tensor.empty() : tensor<4x4x16xf32>
  %rows = linalg.transpose ins(%tiled : tensor<4x16x4xf32>) outs(%empty : tensor<4x4x16xf32>) permutation = [0, 2, 1]
  %product = tensor.collapse_shape %rows [[0, 1], [2]] : tensor<4x4x16xf32> into tensor<16x16xf32>
  return %product : tensor<16x16xf32>
}

func.func @on_lanes(%a: memref<16x64xf16>, %b: memref<64x16xf16>, %by_columns: memref<16x16xf32>, %by_halves: memref<16x16xf32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %pad = ub.poison : f16
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%lane, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %group, %within = affine.delinearize_index %lane into (4, 16) : index, index
    %k = affine.apply affine_map<(g) -> (g * 16)>(%group)
    %row = vector.load %a[%within, %k] : memref<16x64xf16>, vector<16xf16>
    %column = vector.transfer_read %b[%k, %within], %pad {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>}
      : memref<64x16xf16>, vector<16xf16>
    %lhs = vector.shape_cast %row : vector<16xf16> to vector<2x8xf16>
    %rhs = vector.shape_cast %column : vector<16xf16> to vector<2x8xf16>
    %four = arith.constant dense<0.0> : vector<4xf32>
    %sums = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%four) {indexing_maps = #all, iterator_types = [#linalg.iterator_type<reduction>],
      kind = #iree_gpu.virtual_mma_layout<VMFMA_F32_16x16x32_F16, col_major = true>} : vector<2x8xf16>, vector<2x8xf16> into vector<4xf32>
    %first = affine.apply affine_map<(g) -> (g * 4)>(%group)
    vector.store %sums, %by_columns[%within, %first] : memref<16x16xf32>, vector<4xf32>

    affine.for %top = 0 to 16 step 8 {
      %i = affine.apply affine_map<(t, w) -> (t + w floordiv 2)>(%top, %within)
      %j = affine.apply affine_map<(k, w) -> (k + w mod 2 * 8)>(%k, %within)
      %half = vector.load %a[%i, %j] : memref<16x64xf16>, vector<8xf16>
      %two = arith.constant dense<0.0> : vector<2xf32>
      %pair = iree_codegen.inner_tiled ins(%half, %column) outs(%two) {indexing_maps = #once, iterator_types = [],
        kind = #iree_gpu.virtual_mma_layout<VDMFMA_F32_8x16x64x2_F16>} : vector<8xf16>, vector<16xf16> into vector<2xf32>
      %at = affine.apply affine_map<(t, g) -> (t + g * 2)>(%top, %group)
      vector.transfer_write %pair, %by_halves[%at, %within] {permutation_map = affine_map<(i, j) -> (i)>} : vector<2xf32>, memref<16x16xf32>
    }
    gpu.terminator
  }
  return
}

func.func @operands() -> (tensor<16x64xf16>, tensor<64x16xf16>, tensor<16x16xf32>, tensor<16x16xf32>) {
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %wide = call @pattern(%c16, %c64) : (index, index) -> tensor<?x?xf16>
  %tall = call @pattern(%c64, %c16) : (index, index) -> tensor<?x?xf16>
  %a = tensor.cast %wide : tensor<?x?xf16> to tensor<16x64xf16>
  %b = tensor.cast %tall : tensor<?x?xf16> to tensor<64x16xf16>
  %zeros = arith.constant dense<0.0> : tensor<16x16xf32>
  %wanted = linalg.matmul ins(%a, %b : tensor<16x64xf16>, tensor<64x16xf16>) outs(%zeros : tensor<16x16xf32>) -> tensor<16x16xf32>
  return %a, %b, %zeros, %wanted : tensor<16x64xf16>, tensor<64x16xf16>, tensor<16x16xf32>, tensor<16x16xf32>
}

func.func @with_layouts() {
  %a, %b, %zeros, %wanted = call @operands() : () -> (tensor<16x64xf16>, tensor<64x16xf16>, tensor<16x16xf32>, tensor<16x16xf32>)
  vector.print str "by loops "
  %1 = call @by_loops(%a, %b, %zeros) : (tensor<16x64xf16>, tensor<64x16xf16>, tensor<16x16xf32>) -> tensor<16x16xf32>
  call @check(%1, %wanted) : (tensor<16x16xf32>, tensor<16x16xf32>) -> ()
  return
}

func.func @main() {
  %a, %b, %zeros, %wanted = call @operands() : () -> (tensor<16x64xf16>, tensor<64x16xf16>, tensor<16x16xf32>, tensor<16x16xf32>)

  vector.print str "permuted "
  %0 = call @permuted(%a, %b, %zeros) : (tensor<16x64xf16>, tensor<64x16xf16>, tensor<16x16xf32>) -> tensor<16x16xf32>
  call @check(%0, %wanted) : (tensor<16x16xf32>, tensor<16x16xf32>) -> ()
  vector.print str "data-tiled "
  %2 = call @data_tiled(%a, %b, %zeros) : (tensor<16x64xf16>, tensor<64x16xf16>, tensor<16x16xf32>) -> tensor<16x16xf32>
  call @check(%2, %wanted) : (tensor<16x16xf32>, tensor<16x16xf32>) -> ()

  %a_memory = bufferization.to_buffer %a : tensor<16x64xf16> to memref<16x64xf16>
  %b_memory = bufferization.to_buffer %b : tensor<64x16xf16> to memref<64x16xf16>
  %by_columns = memref.alloc() : memref<16x16xf32>
  %by_halves = memref.alloc() : memref<16x16xf32>
  call @on_lanes(%a_memory, %b_memory, %by_columns, %by_halves) : (memref<16x64xf16>, memref<64x16xf16>, memref<16x16xf32>, memref<16x16xf32>) -> ()
  vector.print str "column-major "
  %3 = bufferization.to_tensor %by_columns restrict : memref<16x16xf32> to tensor<16x16xf32>
  call @check(%3, %wanted) : (tensor<16x16xf32>, tensor<16x16xf32>) -> ()
  vector.print str "skinny "
  %4 = bufferization.to_tensor %by_halves restrict : memref<16x16xf32> to tensor<16x16xf32>
  call @check(%4, %wanted) : (tensor<16x16xf32>, tensor<16x16xf32>) -> ()
  return
}
