// SIM-ONLY: WGSL has no asynchronous copies
// RUN: run %s -e views --expect '0=4xi32=1 3 2 4' --expect '1=4xi32=3 4 3 4' --expect '2=4xi32=1 2 3 4' --expect 3=1xi32=9
// RUN: run %s -e indexed --expect '0=4xi32=10 20 10 10' --expect '1=4xi32=44 20 32 10'
// RUN: run %s -e copy --input '0=4xi32=1 2 3 4' --input 1=i1=1 --expect '2=4xi32=1 2 3 0'
// RUN: run %s -e copy --input 0=4xi32=1 --input 1=i1=0 --input 2=4xi32
// EXIT: 1
// ERR: data-race
// RUN: run %s -e stages --input 0=3xi32=0 --expect '0=3xi32=1 1 0'
#layout = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#smem = #ttg.shared_memory
!vector = !ttg.memdesc<4xi32, #shared, #smem, mutable>
!matrix = !ttg.memdesc<2x2xi32, #shared, #smem, mutable>
!ring = !ttg.memdesc<3x2x2xi32, #shared, #smem, mutable>
!row = !ttg.memdesc<1x2xi32, #shared, #smem, mutable, 2x2>

tt.func @views(%transposed: !tt.ptr<i32>, %rows: !tt.ptr<i32>, %same: !tt.ptr<i32>, %scalar: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %c9 = arith.constant 9 : i32
  %x = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %ring = ttg.local_alloc : () -> !ring
  %none = ub.poison : !matrix
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %slot = scf.for %i = %c0 to %c3 step %c1 iter_args(%last = %none) -> !matrix : i32 {
    %next = ttg.memdesc_index %ring[%i] : !ring -> !matrix
    scf.yield %next : !matrix
  }
  ttg.local_store %x, %slot : tensor<2x2xi32> -> !matrix
  ttg.barrier local
  %turned = ttg.memdesc_trans %slot {order = array<i32: 1, 0>} : !matrix -> !matrix
  %t = ttg.local_load %turned : !matrix -> tensor<2x2xi32>
  %t_flat = tt.reshape %t : tensor<2x2xi32> -> tensor<4xi32>
  tt.call @store(%t_flat, %transposed) : (tensor<4xi32>, !tt.ptr<i32>) -> ()

  %again = ttg.memdesc_subview %ring[%c2, %c0, %c0] : !ring -> !matrix
  %second = ttg.memdesc_subslice %again[1, 0] : !matrix -> !row
  %row = ttg.local_load %second : !row -> tensor<1x2xi32>
  %r = tt.broadcast %row : tensor<1x2xi32> -> tensor<2x2xi32>
  %r_flat = tt.reshape %r : tensor<2x2xi32> -> tensor<4xi32>
  tt.call @store(%r_flat, %rows) : (tensor<4xi32>, !tt.ptr<i32>) -> ()

  %flat = ttg.memdesc_reshape %slot : !matrix -> !vector
  %floats = ttg.memdesc_reinterpret %flat : !vector -> !ttg.memdesc<4xf32, #shared, #smem, mutable>
  %f = ttg.local_load %floats : !ttg.memdesc<4xf32, #shared, #smem, mutable> -> tensor<4xf32, #layout>
  %g = ttg.convert_layout %f : tensor<4xf32, #layout> -> tensor<4xf32>
  %s = tt.bitcast %g : tensor<4xf32> -> tensor<4xi32>
  tt.call @store(%s, %same) : (tensor<4xi32>, !tt.ptr<i32>) -> ()
  ttg.local_dealloc %ring : !ring

  %scratch = ttg.global_scratch_alloc {alignment = 4 : i32, nbytes = 4 : i32} : !tt.ptr<i32>
  tt.store %scratch, %c9 : !tt.ptr<i32>
  %nine = tt.load %scratch : !tt.ptr<i32>
  tt.store %scalar, %nine : !tt.ptr<i32>
  tt.return
}

tt.func @indexed(%gathered: !tt.ptr<i32>, %final: !tt.ptr<i32>) {
  %x = arith.constant dense<[10, 20, 30, 40]> : tensor<4xi32>
  %order = arith.constant dense<[3, 1, 2, 0]> : tensor<4xi32>
  %picks = arith.constant dense<[3, 1, 3, 3]> : tensor<4xi32>
  %bins = arith.constant dense<[0, 2, 0, 9]> : tensor<4xi32>
  %mask = arith.constant dense<[true, true, true, false]> : tensor<4xi1>
  %twos = arith.constant dense<2> : tensor<4xi32>
  %array = ttg.local_alloc %twos : (tensor<4xi32>) -> !vector
  ttg.local_scatter %array[%order], %x {axis = 0 : i32} : !vector, tensor<4xi32>, tensor<4xi32>
  %g = ttg.local_gather %array[%picks] {axis = 0 : i32} : !vector, tensor<4xi32> -> tensor<4xi32>
  tt.call @store(%g, %gathered) : (tensor<4xi32>, !tt.ptr<i32>) -> ()
  %old = ttg.local_atomic_scatter_rmw add, %array[%bins], %twos, %mask {axis = 0 : i32} : (!vector, tensor<4xi32>, tensor<4xi32>, tensor<4xi1>) -> tensor<4xi32>
  %f = ttg.local_load %array : !vector -> tensor<4xi32>
  tt.call @store(%f, %final) : (tensor<4xi32>, !tt.ptr<i32>) -> ()
  tt.return
}

tt.func @copy(%data: !tt.ptr<i32>, %waits: i1, %out: !tt.ptr<i32>) {
  %mask = arith.constant dense<[true, true, true, false]> : tensor<4xi1>
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %bases = tt.splat %data : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>>
  %pointers = tt.addptr %bases, %range : tensor<4x!tt.ptr<i32>>, tensor<4xi32>
  %array = ttg.local_alloc : () -> !vector
  %copy = ttg.async_copy_global_to_local %pointers, %array mask %mask : tensor<4x!tt.ptr<i32>> -> <4xi32, #shared, #smem, mutable>
  %group = ttg.async_commit_group tokens %copy
  %early = ttg.async_wait %group {num = 1 : i32}
  scf.if %waits {
    %done = ttg.async_wait {num = 0 : i32}
  }
  %x = ttg.local_load %array token %early : !vector -> tensor<4xi32>
  tt.call @store(%x, %out) : (tensor<4xi32>, !tt.ptr<i32>) -> ()
  tt.return
}

// The first of two stages works one iteration ahead, so it has nothing to do in the last.
tt.func @stages(%out: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  scf.for %i = %c0 to %c3 step %c1 : i32 {
    %is_live = ttg.predicate_stage %i, %c3, %c1 maxStage 1 stage 0 : i32 -> i1
    %place = tt.addptr %out, %i : !tt.ptr<i32>, i32
    "ttg.mask"(%is_live) ({
      tt.store %place, %c1 : !tt.ptr<i32>
      ttg.mask.return
    }) : (i1) -> ()
  }
  tt.return
}

tt.func private @store(%values: tensor<4xi32>, %out: !tt.ptr<i32>) {
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %bases = tt.splat %out : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>>
  %pointers = tt.addptr %bases, %range : tensor<4x!tt.ptr<i32>>, tensor<4xi32>
  tt.store %pointers, %values : tensor<4x!tt.ptr<i32>>
  tt.return
}
