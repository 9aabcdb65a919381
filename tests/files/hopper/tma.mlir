// SIM-ONLY: WGSL has no TMA copy
// A box hangs over three edges of its tensor, and a piece of 16 bytes over two.
// RUN: run %s -e load --block 32 --tensor-map 0=2x8 --input "0=2x4xi32=1 2 3 4 5 6 7 8" --input 1=i32=-1 --input 2=i32=1 --input 3=16xi32
// OUT: 16xi32=0 5 6 7 8 0 0 0 0 0 0 0 0 0 0 0
// With a swizzle of 32 bytes, the halves of the rows from the fifth on change places.
// RUN: run %s -e swizzled --block 32 --tensor-map 0=5x4:32 --input "0=5x4xi64=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19" --input 1=6xi64
// OUT: 6xi64=14 15 18 19 16 17
// RUN: run %s -e swizzled --block 32 --tensor-map 0=2x10:32 --input 0=2x10xi64=1 --input 1=6xi64
// EXIT: 1
// ERR: a row of a TMA box has 80 bytes, which is more than its swizzle's 32
// RUN: run %s -e swizzled --block 32 --tensor-map 0=20 --input 0=5x4xi64=1 --input 1=6xi64
// EXIT: 2
// ERR: box has rank 1 and its array 2
// RUN: run %s -e store --block 8 --tensor-map 0=2x4 --input 0=2x4xi32=10 --input 1=i1=1 --input 2=i1=1
// OUT: 2x4xi32=[10 12 14 16][10 10 10 10]
// RUN: run %s -e store --block 8 --tensor-map 0=2x4 --input 0=2x4xi32=10 --input 1=i1=0 --input 2=i1=1
// EXIT: 1
// ERR: with no proxy fence between them
// RUN: run %s -e store --block 8 --tensor-map 0=2x4 --input 0=2x4xi32=10 --input 1=i1=1 --input 2=i1=0
// EXIT: 1
// ERR: commit its bulk group
// RUN: run %s -e consecutive --block 1 --input "0=4xi32=1 2 3 4" --input 1=4xi32
// OUT: 4xi32=1 2 3 4
// RUN: run %s -e wrong_parity --block 1 --input "0=4xi32=1 2 3 4" --input 1=1xi32
// EXIT: 1
// ERR: data-race
// ERR: wait for the phase of its mbarrier
// RUN: run %s -e multicast --block 1
// EXIT: 3
// ERR: with multicast
// RUN: run %s -e on_memrefs --input 0=2x4xf32=1
// OUT: 2x4xf32=[1 1 1 1][NaN NaN NaN NaN]
llvm.mlir.global internal @tile() {addr_space = 3 : i32, alignment = 1024 : i64} : !llvm.array<256 x i8>
llvm.mlir.global internal @barrier() {addr_space = 3 : i32, alignment = 8 : i64} : i64

llvm.func internal @fetch(%map: !llvm.ptr, %x: i32, %y: i32, %bytes: i32) {
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %leader = nvvm.elect.sync -> i1
  nvvm.mbarrier.init.shared %barrier, %one, predicate = %leader : !llvm.ptr<3>, i32, i1
  nvvm.fence.mbarrier.init
  nvvm.barrier0
  nvvm.prefetch.tensormap %map, predicate = %leader : !llvm.ptr, i1
  nvvm.cp.async.bulk.tensor.prefetch %map, box[%x, %y] : !llvm.ptr
  nvvm.mbarrier.arrive.expect_tx %barrier, %bytes, predicate = %leader : !llvm.ptr<3>, i32, i1
  nvvm.cp.async.bulk.tensor.shared.cluster.global %tile, %map, %barrier, box[%x, %y] predicate = %leader : !llvm.ptr<3>, !llvm.ptr
  nvvm.mbarrier.try_wait.parity %barrier, %zero, %one : !llvm.ptr<3>, i32, i32
  llvm.return
}

llvm.func @load(%map: !llvm.ptr, %x: i32, %y: i32, %out: !llvm.ptr) attributes {nvvm.kernel} {
  %bytes = llvm.mlir.constant(64 : i32) : i32
  llvm.call @fetch(%map, %x, %y, %bytes) : (!llvm.ptr, i32, i32, i32) -> ()
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %all = llvm.load %tile : !llvm.ptr<3> -> vector<16xi32>
  llvm.store %all, %out : vector<16xi32>, !llvm.ptr
  llvm.return
}

llvm.func @swizzled(%map: !llvm.ptr, %out: !llvm.ptr) attributes {nvvm.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %bytes = llvm.mlir.constant(160 : i32) : i32
  llvm.call @fetch(%map, %zero, %zero, %bytes) : (!llvm.ptr, i32, i32, i32) -> ()
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %end = llvm.getelementptr %tile[14] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i64
  %last = llvm.load %end {alignment = 8 : i64} : !llvm.ptr<3> -> vector<6xi64>
  llvm.store %last, %out {alignment = 8 : i64} : vector<6xi64>, !llvm.ptr
  llvm.return
}

// Adds each thread's number to the first row twice, and then reuses the tile.
llvm.func @store(%map: !llvm.ptr, %fences: i1, %waits: i1) attributes {nvvm.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %four = llvm.mlir.constant(4 : i32) : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %own = llvm.getelementptr %tile[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  %in_first_row = llvm.icmp "ult" %tid, %four : i32
  %value = llvm.select %in_first_row, %tid, %zero : i1, i32
  llvm.store %value, %own : i32, !llvm.ptr<3>
  scf.if %fences {
    nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
  }
  nvvm.barrier0
  %is_first = llvm.icmp "eq" %tid, %zero : i32
  // This box lies outside the tensor, so nothing of it is stored.
  nvvm.cp.async.bulk.tensor.global.shared.cta %map, %tile, box[%four, %zero], predicate = %is_first : !llvm.ptr, !llvm.ptr<3>, i32, i32, i1
  scf.if %is_first {
    nvvm.cp.async.bulk.tensor.reduce %map, %tile, box[%zero, %zero] {redKind = #nvvm.tma_redux_kind<add>} : !llvm.ptr, !llvm.ptr<3>
    nvvm.cp.async.bulk.tensor.reduce %map, %tile, box[%zero, %zero] {redKind = #nvvm.tma_redux_kind<add>} : !llvm.ptr, !llvm.ptr<3>
  }
  nvvm.cp.async.bulk.commit.group
  scf.if %waits {
    nvvm.cp.async.bulk.wait_group 0 {read}
  } else {
    nvvm.cp.async.bulk.wait_group 1 {read}
  }
  nvvm.barrier0
  llvm.store %four, %own : i32, !llvm.ptr<3>
  llvm.return
}

llvm.func @consecutive(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) attributes {nvvm.kernel} {
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %in_cluster = llvm.addrspacecast %tile : !llvm.ptr<3> to !llvm.ptr<7>
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %one = llvm.mlir.constant(1 : i32) : i32
  %bytes = llvm.mlir.constant(16 : i32) : i32
  nvvm.mbarrier.init %barrier, %one : !llvm.ptr<3>, i32
  nvvm.prefetch level = L2, %in : !llvm.ptr<1>
  nvvm.cp.async.bulk.prefetch %in, %bytes : !llvm.ptr<1>
  nvvm.cp.async.bulk.shared.cluster.global %in_cluster, %in, %barrier, %bytes : !llvm.ptr<7>, !llvm.ptr<1>
  %state = nvvm.mbarrier.arrive.expect_tx %barrier, %bytes : !llvm.ptr<3>, i32 -> i64
  llvm.br ^poll
^poll:
  %done = nvvm.mbarrier.try_wait %barrier, %state : !llvm.ptr<3>, i64 -> i1
  llvm.cond_br %done, ^landed, ^poll
^landed:
  nvvm.cp.async.bulk.global.shared.cta %out, %tile, %bytes : !llvm.ptr<1>, !llvm.ptr<3>
  nvvm.cp.async.bulk.commit.group
  nvvm.cp.async.bulk.wait_group 0
  llvm.return
}

// A new mbarrier passes a wait for parity 1 at once.
llvm.func @wrong_parity(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) attributes {nvvm.kernel} {
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %one = llvm.mlir.constant(1 : i32) : i32
  %bytes = llvm.mlir.constant(16 : i32) : i32
  nvvm.mbarrier.init %barrier, %one : !llvm.ptr<3>, i32
  nvvm.mbarrier.arrive.expect_tx %barrier, %bytes : !llvm.ptr<3>, i32
  nvvm.mbarrier.try_wait.parity %barrier, %one, %one : !llvm.ptr<3>, i32, i32
  nvvm.cp.async.bulk.shared.cluster.global %tile, %in, %barrier, %bytes : !llvm.ptr<3>, !llvm.ptr<1>
  %first = llvm.load %tile : !llvm.ptr<3> -> i32
  llvm.store %first, %out : i32, !llvm.ptr<1>
  llvm.return
}

llvm.func @multicast(%map: !llvm.ptr, %x: i32, %mask: i16) attributes {nvvm.kernel} {
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %size = llvm.mlir.constant(128 : i32) : i32
  nvvm.fence.proxy.release #nvvm.mem_scope<gpu>
  nvvm.fence.proxy.acquire #nvvm.mem_scope<gpu> %map, %size
  nvvm.cp.async.bulk.tensor.shared.cluster.global %tile, %map, %tile, box[%x] multicast_mask = %mask : !llvm.ptr<3>, !llvm.ptr
  llvm.return
}

!map = !nvgpu.tensormap.descriptor<tensor = memref<1x4xf32, 3>, swizzle = none, l2promo = none, oob = nan, interleave = none>
!barrier = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>

// Loads a row from past the end, and stores it as the second.
func.func @on_memrefs(%data: memref<2x4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %any = memref.cast %data : memref<2x4xf32> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %any box[%c1, %c4] : memref<*xf32> -> !map
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) workgroup(%row: memref<1x4xf32, 3>) {
    %false = arith.constant false
    %barrier = nvgpu.mbarrier.create -> !barrier
    nvgpu.mbarrier.init %barrier[%c0], %c1 : !barrier
    nvgpu.mbarrier.arrive.expect_tx %barrier[%c0], %c16 : !barrier
    nvgpu.tma.async.load %map[%c0, %c4], %barrier[%c0] to %row : !map, !barrier -> memref<1x4xf32, 3>
    nvgpu.mbarrier.try_wait.parity %barrier[%c0], %false, %c1 : !barrier
    nvgpu.tma.async.store %row to %map[%c0, %c1] : memref<1x4xf32, 3> -> !map
    gpu.terminator
  }
  return
}
