// SIM-ONLY: WGSL has no mbarrier
// RUN: run %s -e exchange --block 64 --input 0=i32=64
// OUT: 0 got 63
// RUN: run %s -e exchange --block 64 --input 0=i32=65
// EXIT: 1
// ERR: 64 threads from thread (0, 0, 0) on wait for phase 0 of the mbarrier at byte 0, which has 64 of its 65 arrivals
// RUN: run %s -e exchange --block 64 --input 0=i32=0
// EXIT: 1
// ERR: an mbarrier gets the count 0, which is out of range
// RUN: run %s -e counts --block 1
// OUT: early 0, late 1, dropped 1
// RUN: run %s -e counts_on_memrefs --block 1
// OUT: early 0, late 1, 8 bytes apart
// RUN: run %s -e after_invalidation --block 1
// EXIT: 1
// ERR: an mbarrier is used that is not initialised
// RUN: run %s -e copies --block 1 --input 0=1xi32=7
// OUT: copied 7
llvm.mlir.global internal @values() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<64 x i32>
llvm.mlir.global internal @barrier() {addr_space = 3 : i32, alignment = 8 : i64} : i64

// Nothing but the mbarrier orders the stores before the loads.
llvm.func @exchange(%count: i32) attributes {nvvm.kernel} {
  %values = llvm.mlir.addressof @values : !llvm.ptr<3>
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %zero = llvm.mlir.constant(0 : i32) : i32
  %last = llvm.mlir.constant(63 : i32) : i32
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %is_first = llvm.icmp "eq" %tid, %zero : i32
  nvvm.mbarrier.init %barrier, %count, predicate = %is_first : !llvm.ptr<3>, i32, i1
  nvvm.barrier0
  %own = llvm.getelementptr %values[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  llvm.store %tid, %own : i32, !llvm.ptr<3>
  %state = nvvm.mbarrier.arrive.shared %barrier : !llvm.ptr<3> -> i64
  llvm.br ^poll
^poll:
  %done = nvvm.mbarrier.test.wait.shared %barrier, %state : !llvm.ptr<3>, i64 -> i1
  llvm.cond_br %done, ^ended, ^poll
^ended:
  %peer = llvm.sub %last, %tid : i32
  %theirs = llvm.getelementptr %values[%peer] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  %got = llvm.load %theirs : !llvm.ptr<3> -> i32
  gpu.printf "%d got %d\n", %tid, %got : i32, i32
  llvm.return
}

llvm.func @counts() attributes {nvvm.kernel} {
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %two = llvm.mlir.constant(2 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %four = llvm.mlir.constant(4 : i32) : i32
  %six = llvm.mlir.constant(6 : i32) : i32
  nvvm.mbarrier.init %barrier, %four : !llvm.ptr<3>, i32
  %first = nvvm.mbarrier.arrive.nocomplete %barrier, %three : !llvm.ptr<3>, i32 -> i64
  nvvm.mbarrier.expect_tx %barrier, %two : !llvm.ptr<3>, i32
  %also = nvvm.mbarrier.arrive_drop.expect_tx %barrier, %four : !llvm.ptr<3>, i32 -> i64
  %early = nvvm.mbarrier.test.wait %barrier, %first : !llvm.ptr<3>, i64 -> i1
  nvvm.mbarrier.complete_tx %barrier, %six : !llvm.ptr<3>, i32
  %late = nvvm.mbarrier.test.wait %barrier, %first : !llvm.ptr<3>, i64 -> i1
  %second = nvvm.mbarrier.arrive %barrier, %three : !llvm.ptr<3> -> i64
  %dropped = nvvm.mbarrier.test.wait %barrier, %second : !llvm.ptr<3>, i64 -> i1
  %x = llvm.zext %early : i1 to i32
  %y = llvm.zext %late : i1 to i32
  %z = llvm.zext %dropped : i1 to i32
  gpu.printf "early %d, late %d, dropped %d\n", %x, %y, %z : i32, i32, i32
  llvm.return
}

!pair = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 2>

gpu.func @counts_on_memrefs() kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %pair = nvgpu.mbarrier.create -> !pair
  nvgpu.mbarrier.init %pair[%c1], %c3 : !pair
  %token = nvgpu.mbarrier.arrive.nocomplete %pair[%c1], %c2 : !pair -> !nvgpu.mbarrier.token
  %early = nvgpu.mbarrier.test.wait %pair[%c1], %token : !pair, !nvgpu.mbarrier.token
  %last = nvgpu.mbarrier.arrive %pair[%c1] : !pair -> !nvgpu.mbarrier.token
  %late = nvgpu.mbarrier.test.wait %pair[%c1], %token : !pair, !nvgpu.mbarrier.token
  %low = nvgpu.mbarrier.get %pair[%c0] : !pair -> i32
  %high = nvgpu.mbarrier.get %pair[%c1] : !pair -> i32
  %apart = arith.subi %high, %low : i32
  %x = arith.extui %early : i1 to i32
  %y = arith.extui %late : i1 to i32
  gpu.printf "early %d, late %d, %d bytes apart\n", %x, %y, %apart : i32, i32, i32
  gpu.return
}

llvm.func @after_invalidation() attributes {nvvm.kernel} {
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %one = llvm.mlir.constant(1 : i32) : i32
  nvvm.mbarrier.init %barrier, %one : !llvm.ptr<3>, i32
  nvvm.mbarrier.inval %barrier : !llvm.ptr<3>
  %state = nvvm.mbarrier.arrive %barrier : !llvm.ptr<3> -> i64
  llvm.return
}

llvm.func @copies(%in: !llvm.ptr<1>) attributes {nvvm.kernel} {
  %values = llvm.mlir.addressof @values : !llvm.ptr<3>
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  nvvm.mbarrier.init %barrier, %one : !llvm.ptr<3>, i32
  nvvm.cp.async.shared.global %values, %in, 4, cache = ca : !llvm.ptr<3>, !llvm.ptr<1>
  nvvm.cp.async.mbarrier.arrive %barrier : !llvm.ptr<3>
  nvvm.cp.async.mbarrier.arrive %barrier {noinc = true} : !llvm.ptr<3>
  nvvm.mbarrier.try_wait.parity %barrier, %zero, %one : !llvm.ptr<3>, i32, i32
  %got = llvm.load %values : !llvm.ptr<3> -> i32
  gpu.printf "copied %d\n", %got : i32
  llvm.return
}
