// Gathers rows 2 and 0, from column 1 on. The last column of the tile is past the source, and reads as zero.
// RUN: run %s -e dma --input '0=3x3xi32=1 2 3 4 5 6 7 8 9' --expect 'ret0=2x3xi32=8 9 0 2 3 0'
func.func @dma(%source: tensor<3x3xi32>) -> tensor<2x3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant dense<[2, 0]> : vector<2xindex>
  %empty = tensor.empty() : tensor<2x3xi32>
  %0 = iree_gpu.async_dma %source[%rows, %c1] to %empty[%c0, %c0], vector<2x3xi32> in_bounds [true, false]
    : tensor<3x3xi32> [vector<2xindex>, index], tensor<2x3xi32> -> tensor<2x3xi32>
  %1 = iree_gpu.value_barrier %0 : tensor<2x3xi32>
  return %1 : tensor<2x3xi32>
}

// Two subgroups may meet at different instances of this barrier. WGSL cannot express that.
// RUN: run %s -e meets --block 4 --subgroup-size 2 --backend sim --expect '0=4xi32=1 1 2 2'
func.func @meets(%out: memref<4xi32>) {
  %c2 = arith.constant 2 : index
  %tid = gpu.thread_id x
  %is_first = arith.cmpi ult, %tid, %c2 : index
  %side = scf.if %is_first -> i32 {
    iree_gpu.global_subgroup_barrier
    %one = arith.constant 1 : i32
    scf.yield %one : i32
  } else {
    iree_gpu.global_subgroup_barrier
    %two = arith.constant 2 : i32
    scf.yield %two : i32
  }
  memref.store %side, %out[%tid] : memref<4xi32>
  return
}

// It orders no memory.
// RUN: run %s -e unfenced --block 4 --subgroup-size 2
// EXIT: 1
// ERR: data-race
func.func @unfenced(%data: memref<4xi32>) {
  %tid = gpu.thread_id x
  %mirror = affine.apply affine_map<(thread) -> (3 - thread)>(%tid)
  %value = memref.load %data[%mirror] : memref<4xi32>
  iree_gpu.global_subgroup_barrier
  memref.store %value, %data[%tid] : memref<4xi32>
  return
}
