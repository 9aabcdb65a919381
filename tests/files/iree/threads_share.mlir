// Tensors that the threads of a workgroup fill together, as they are just before bufferization.

// Each thread reads what its neighbour wrote, and scatters it to the opposite end of the output.
// RUN: run %s -e exchange --block 4,1,1 --input '0=4xi32=1 2 3 4' --expect '1=4xi32=1 4 3 2'
func.func @exchange(%in: memref<4xi32>, %out: memref<4xi32>) {
  %true = arith.constant true
  %a = iree_codegen.load_from_buffer %in : memref<4xi32> -> tensor<4xi32>
  %empty = tensor.empty() : tensor<4xi32>
  %tile = bufferization.alloc_tensor() {memory_space = #gpu.address_space<workgroup>} : tensor<4xi32>
  %r = scf.forall (%t) in (4) shared_outs(%all = %empty) -> (tensor<4xi32>) {
    %mine = tensor.extract_slice %a[%t] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %filled = iree_gpu.barrier_region ins(%tile : tensor<4xi32>) {
    ^bb0(%shared: tensor<4xi32>):
      %put = tensor.insert_slice %mine into %shared[%t] [1] [1] : tensor<1xi32> into tensor<4xi32>
      iree_gpu.yield %put : tensor<4xi32>
    } : tensor<4xi32>
    %next = affine.apply affine_map<(t) -> ((t + 1) mod 4)>(%t)
    %theirs = tensor.extract_slice %filled[%next] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %stored = iree_linalg_ext.map_store %theirs into %all {
    ^bb0(%i: index):
      %place = affine.apply affine_map<(t) -> (3 - t)>(%t)
      iree_linalg_ext.yield %place, %true : index, i1
    } : tensor<1xi32> into tensor<4xi32> -> tensor<4xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %stored into %all[0] [4] [1] : tensor<4xi32> into tensor<4xi32>
    }
  } {mapping = [#gpu.thread<linear_dim_0>]}
  iree_codegen.store_to_buffer %r, %out : tensor<4xi32> into memref<4xi32>
  return
}

// RUN: run %s -e dma --block 4,1,1 --subgroup-size 4 --input '0=2x3xi32=1 2 3 4 5 6'
// OUT: ret0: 3x3xi32=[1 2 3][4 5 6][0 0 0]
func.func @dma(%a: tensor<2x3xi32>) -> tensor<3x3xi32> {
  %empty = tensor.empty() : tensor<3x3xi32>
  %r = scf.forall (%lane) in (4) shared_outs(%out = %empty) -> (tensor<3x3xi32>) {
    scf.forall.in_parallel {
      iree_gpu.coalesced_gather_dma %a into %out lane(%lane) in_bounds [false, true] : tensor<2x3xi32>, tensor<3x3xi32>, index
    }
  } {mapping = [#iree_gpu.lane_id<0>]}
  return %r : tensor<3x3xi32>
}

// RUN: run %s -e scan --block 8,1,1 --subgroup-size 8 --input '0=8xi32=1 2 3 4 5 6 7 8' --expect '0=8xi32=0 0 1 2 4 6 9 12' --expect '1=8xi32=16 20 16 20 16 20 16 20'
func.func @scan(%m: memref<8xi32>, %totals: memref<8xi32>) {
  %t = gpu.thread_id x
  %zero = arith.constant 0 : i32
  %x = memref.load %m[%t] : memref<8xi32>
  %before, %total = iree_gpu.subgroup_scan(%x, identity = %zero : i32) cluster(size = 4, stride = 2) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    iree_gpu.yield %sum : i32
  } : i32
  memref.store %before, %m[%t] : memref<8xi32>
  memref.store %total, %totals[%t] : memref<8xi32>
  return
}
