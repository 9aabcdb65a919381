// Each exchange through memory is ordered by the ops before it, or it would be a race.
gpu.module @kernels {
llvm.mlir.global internal @tile() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<8 x i32>

// Each of two threads copies 16 bytes, of which only 12 are read and the rest are zero, and then stores the other's.
// RUN: run %s -e copies --block 2 --input '0=8xi32=1 2 3 4 5 6 7 8' --expect '0=8xi32=5 6 7 0 1 2 3 0'
llvm.func @copies(%data: !llvm.ptr<1>) attributes {gpu.kernel} {
  %c1 = arith.constant 1 : i32
  %c12 = arith.constant 12 : i32
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %other = llvm.xor %tid, %c1 : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %source = llvm.getelementptr %data[%tid] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, vector<4xi32>
  %target = llvm.getelementptr %tile[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, vector<4xi32>
  nvvm.cp.async.shared.global %target, %source, 16, cache = cg, %c12 : !llvm.ptr<3>, !llvm.ptr<1>, i32
  nvvm.cp.async.commit.group
  nvvm.cp.async.wait.group 0
  nvvm.barrier0
  %theirs = llvm.getelementptr %tile[%other] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, vector<4xi32>
  %values = llvm.load %theirs : !llvm.ptr<3> -> vector<4xi32>
  llvm.store %values, %source : vector<4xi32>, !llvm.ptr<1>
  llvm.return
}

// RUN: run %s -e warp --block 2 --input '0=2xi32=1 2' --expect '0=2xi32=2 1'
gpu.func @warp(%data: memref<2xi32>) kernel {
  %c3 = arith.constant 3 : i32
  %tid = gpu.thread_id x
  %other = affine.apply affine_map<(thread) -> (1 - thread)>(%tid)
  %value = memref.load %data[%other] : memref<2xi32>
  nvvm.bar.warp.sync %c3 : i32
  memref.store %value, %data[%tid] : memref<2xi32>
  gpu.return
}

// The workgroup that takes the second ticket reads what the other wrote. Only the fences order those two accesses.
// RUN: run %s -e fences --grid 2 --block 1 --input 0=2xi32=0 --input 1=1xi32=0 --input 2=1xi32=0 --expect 2=1xi32=7
llvm.func @fences(%slots: !llvm.ptr, %tickets: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel} {
  %c1 = arith.constant 1 : i32
  %c7 = arith.constant 7 : i32
  %id = nvvm.read.ptx.sreg.ctaid.x : i32
  %own = llvm.getelementptr %slots[%id] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %c7, %own : i32, !llvm.ptr
  nvvm.memory.barrier #nvvm.mem_scope<gpu>
  nvvm.nanosleep %c7
  %ticket = llvm.atomicrmw add %tickets, %c1 monotonic : !llvm.ptr, i32
  %is_last = llvm.icmp "eq" %ticket, %c1 : i32
  llvm.cond_br %is_last, ^read, ^end
^read:
  nvvm.memory.barrier #nvvm.mem_scope<gpu>
  %other = llvm.xor %id, %c1 : i32
  %theirs = llvm.getelementptr %slots[%other] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %value = llvm.load %theirs : !llvm.ptr -> i32
  llvm.store %value, %out : i32, !llvm.ptr
  llvm.br ^end
^end:
  llvm.return
}
}
