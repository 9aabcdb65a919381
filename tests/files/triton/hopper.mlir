// A partition loads a tile by TMA, and the default region squares it by wgmma and stores it. Argument 1 picks a fault.
// SIM-ONLY: WGSL has no mbarrier
// RUN: run %s -e square --input 0=48x64xf16=1 --input 1=i32=0 --expect 0=48x64xf16=96
// RUN: run %s -e square --input 0=48x64xf16=1 --input 1=i32=1
// EXIT: 1
// ERR: hang
// ERR: 8192 of its 16384 bytes
// RUN: run %s -e square --input 0=48x64xf16=1 --input 1=i32=2
// EXIT: 1
// ERR: data-race
// RUN: run %s -e copy_then_arrive --input 0=1xi32=7 --expect 1=1xi32=7
// RUN: run %s -e cluster --input 0=16xi32=7 --input 1=i32=16 --input 2=i64=1 --expect 3=1xi32=7
// RUN: run %s -e tensor_memory
// EXIT: 3
// ERR: ttng.tmem_alloc
// ERR: Blackwell's tensor memory
#mma = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#split = #ttg.nvmma_shared<{swizzlingByteWidth = 0, transposed = false, elementBitWidth = 32, CGALayout = [[1]]}>
#smem = #ttg.shared_memory
!halves = !ttg.memdesc<16xi32, #split, #smem, mutable>
!tile = !ttg.memdesc<64x64xf16, #mma, #smem, mutable>
!word = !ttg.memdesc<1xi32, #plain, #smem, mutable>
!barrier = !ttg.memdesc<1xi64, #plain, #smem, mutable>
!descriptor = !tt.tensordesc<64x64xf16, #mma>

module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func @square(%data: !tt.ptr<f16>, %fault: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c48 = arith.constant 48 : i32
  %c64 = arith.constant 64 : i32
  %row_bytes = arith.constant 128 : i64
  %map = ttg.global_scratch_alloc {alignment = 128 : i32, nbytes = 128 : i32} : !tt.ptr<i8>
  ttng.tensormap_create %map, %data, [%c64, %c64], [%c64, %c48], [%row_bytes], [%c1, %c1] {elem_type = 6 : i32, fill_mode = 0 : i32, interleave_layout = 0 : i32, swizzle_mode = 3 : i32} : (!tt.ptr<i8>, !tt.ptr<f16>, i32, i32, i32, i32, i64, i32, i32) -> ()
  ttng.tensormap_fenceproxy_acquire %map : !tt.ptr<i8>
  %array = ttng.reinterpret_tensor_descriptor %map : !tt.ptr<i8> to !descriptor
  %tile = ttg.local_alloc : () -> !tile
  %full = ttg.local_alloc : () -> !barrier
  ttng.init_barrier %full, 2 : !barrier
  ttng.fence_mbarrier_init_release_cluster
  ttng.cluster_barrier
  %product = ttg.warp_specialize(%array, %tile, %full, %fault)
  default {
    %zeros = arith.constant dense<0.0> : tensor<64x64xf32>
    ttng.arrive_barrier %full, 1 : !barrier
    ttng.wait_barrier %full, %c0 deps %tile : !barrier, !tile
    %started = ttng.warp_group_dot %tile, %tile, %zeros {inputPrecision = 0 : i32, isAsync = true} : !tile * !tile -> tensor<64x64xf32>
    %finished:2 = ttng.warp_group_dot_wait %started, %tile {pendings = 0 : i32} : tensor<64x64xf32>, !tile
    ttg.warp_yield %finished#0 : tensor<64x64xf32>
  }
  partition0(%source: !descriptor, %target: !tile, %arrived: !barrier, %which: i32) num_warps(1) {
    %true = arith.constant true
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %is_wrong = arith.cmpi eq, %which, %one : i32
    %is_right = arith.cmpi ne, %which, %one : i32
    ttng.barrier_expect %arrived, 8192, %is_right : !barrier
    ttng.barrier_expect %arrived, 16384, %is_wrong : !barrier
    ttng.async_tma_copy_global_to_local %source[%zero, %zero] %target, %arrived, %true : !descriptor, !barrier -> !tile
    ttg.warp_return
  } : (!descriptor, !tile, !barrier, i32) -> tensor<64x64xf32>
  ttng.inval_barrier %full : !barrier

  %halves = arith.truncf %product : tensor<64x64xf32> to tensor<64x64xf16>
  ttg.local_store %halves, %tile : tensor<64x64xf16> -> !tile
  ttng.fence_async_shared {bCluster = false}
  ttng.async_tma_copy_local_to_global %array[%c0, %c0] %tile : !descriptor, !tile
  %drains = arith.cmpi ne, %fault, %c2 : i32
  scf.if %drains {
    ttng.async_tma_store_wait {pendings = 0 : i32}
  }
  ttg.local_store %halves, %tile : tensor<64x64xf16> -> !tile
  // Triton 3.3 gives a copy the address of its map.
  %address = ttng.tensor_desc_to_tma_ptr %array : !descriptor to !tt.ptr<i8>
  ttng.async_tma_reduce add, %address[%c0, %c0] %tile : !tt.ptr<i8>, !tile
  ttng.async_tma_store_wait {pendings = 0 : i32}
  tt.return
}

tt.func @copy_then_arrive(%data: !tt.ptr<i32>, %out: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %word = ttg.local_alloc : () -> !word
  %full = ttg.local_alloc : () -> !barrier
  ttng.init_barrier %full, 128 : !barrier
  %pointers = tt.splat %data : !tt.ptr<i32> -> tensor<1x!tt.ptr<i32>>
  %copy = ttg.async_copy_global_to_local %pointers, %word : tensor<1x!tt.ptr<i32>> -> <1xi32, #plain, #smem, mutable>
  ttng.async_copy_mbarrier_arrive %full {noIncrement} : !barrier
  ttng.wait_barrier %full, %c0 : !barrier
  %x = ttg.local_load %word : !word -> tensor<1xi32>
  %scalar = tt.unsplat %x : tensor<1xi32>
  tt.store %out, %scalar : !tt.ptr<i32>
  tt.return
}

// Each of the two workgroups of a cluster expects half of the tile's 64 bytes.
tt.func @cluster(%array: !tt.tensordesc<16xi32, #split>, %size: i32, %stride: i64, %out: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %true = arith.constant true
  %tile = ttg.local_alloc : () -> !halves
  %full = ttg.local_alloc : () -> !barrier
  ttng.init_barrier %full, 1 : !barrier
  ttng.barrier_expect %full, 32, %true : !barrier
  ttng.async_tma_copy_global_to_local %array[%c0] %tile, %full, %true : !tt.tensordesc<16xi32, #split>, !barrier -> !halves
  ttng.wait_barrier %full, %c0 : !barrier
  %last = ttg.memdesc_subslice %tile[15] : !halves -> !word
  %x = ttg.local_load %last : !word -> tensor<1xi32>
  %scalar = tt.unsplat %x : tensor<1xi32>
  tt.store %out, %scalar : !tt.ptr<i32>
  tt.return
}

tt.func @tensor_memory() {
  %sums = ttng.tmem_alloc : () -> !ttg.memdesc<128x128xf32, #ttng.tensor_memory_encoding<blockM = 128, blockN = 128>, #ttng.tensor_memory, mutable>
  tt.return
}
}
