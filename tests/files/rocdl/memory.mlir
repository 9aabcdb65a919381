// Buffer resources, and the transfers to and from workgroup memory.
gpu.module @kernels {
llvm.mlir.global internal @tile() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<192 x i32>

// Lanes 5, 22, 39 and 56 print: one in each row of 16.
func.func private @is_shown(%lane: i32) -> i1 {
  %c5 = arith.constant 5 : i32
  %c17 = arith.constant 17 : i32
  %place = arith.remui %lane, %c17 : i32
  %shown = arith.cmpi eq, %place, %c5 : i32
  return %shown : i1
}

// The resource covers the first 5 of 6 elements. Past that, a load gives 0 and a store is dropped.
// RUN: run %s -e buffer --block 1 --target gfx942 --input '0=6xi32=1 2 3 4 5 6' --expect '0=6xi32=4 12 8 4 5 6'
llvm.func @buffer(%data: !llvm.ptr<1>) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %c12 = arith.constant 12 : i32
  %c16 = arith.constant 16 : i32
  %c20 = arith.constant 20 : i32
  %stride = arith.constant 0 : i16
  %bytes = arith.constant 20 : i64
  %flags = arith.constant 0x27000 : i32
  %resource = rocdl.make.buffer.rsrc %data, %stride, %bytes, %flags : !llvm.ptr<1> to !llvm.ptr<8>
  %0 = rocdl.raw.ptr.buffer.load %resource, %c16, %c0, %c0 : vector<2xi32>
  vector.print %0 : vector<2xi32>
  // LINE: ( 5, 0 )
  %fourth = rocdl.raw.ptr.buffer.load %resource, %c4, %c8, %c0 : i32
  rocdl.raw.ptr.buffer.store %fourth, %resource, %c0, %c0, %c0 : i32
  rocdl.raw.ptr.buffer.store %fourth, %resource, %c20, %c0, %c0 : i32
  rocdl.raw.ptr.buffer.atomic.smax %c12, %resource, %c4, %c0, %c0 : i32
  // The first finds the 3 that it expects, and the second does not.
  %1 = rocdl.raw.ptr.buffer.atomic.cmpswap %c8, %c3, %resource, %c8, %c0, %c0 : i32
  vector.print %1 : i32
  // LINE: 3
  %2 = rocdl.raw.ptr.buffer.atomic.cmpswap %c8, %c3, %resource, %c12, %c0, %c0 : i32
  vector.print %2 : i32
  // LINE: 4
  llvm.return
}

// RUN: run %s -e exchange --block 1 --target gfx942 --input '0=2xi32=3 4' --expect '0=2xi32=8 4'
gpu.func @exchange(%data: memref<2xi32>) kernel {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c8 = arith.constant 8 : i32
  %0 = amdgpu.raw_buffer_atomic_cmpswap %c8, %c3 -> %data[%c0] : i32 -> memref<2xi32>, i32
  vector.print %0 : i32
  // LINE: 3
  %1 = amdgpu.raw_buffer_atomic_cmpswap %c8, %c3 -> %data[%c1] : i32 -> memref<2xi32>, i32
  vector.print %1 : i32
  // LINE: 4
  gpu.return
}

// Sets element i of the 128 to i, and gives a resource for them all.
func.func private @number(%data: !llvm.ptr<1>, %lane: i32) -> !llvm.ptr<8> {
  %c64 = arith.constant 64 : i32
  %upper = arith.addi %lane, %c64 : i32
  %low = llvm.getelementptr %data[%lane] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
  %high = llvm.getelementptr %data[%upper] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
  llvm.store %lane, %low : i32, !llvm.ptr<1>
  llvm.store %upper, %high : i32, !llvm.ptr<1>
  rocdl.barrier
  %stride = arith.constant 0 : i16
  %bytes = arith.constant 512 : i64
  %flags = arith.constant 0x27000 : i32
  %resource = rocdl.make.buffer.rsrc %data, %stride, %bytes, %flags : !llvm.ptr<1> to !llvm.ptr<8>
  return %resource : !llvm.ptr<8>
}

// Prints the lane's slot in each third of the tile.
func.func private @show_slots(%lane: i32) {
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %slot0 = llvm.getelementptr %tile[0, %lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<64 x i32>
  %x0 = llvm.load %slot0 : !llvm.ptr<3> -> i32
  %slot1 = llvm.getelementptr %tile[1, %lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<64 x i32>
  %x1 = llvm.load %slot1 : !llvm.ptr<3> -> i32
  %slot2 = llvm.getelementptr %tile[2, %lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<64 x i32>
  %x2 = llvm.load %slot2 : !llvm.ptr<3> -> i32
  %chosen = func.call @is_shown(%lane) : (i32) -> i1
  scf.if %chosen {
    gpu.printf "%d: %d %d %d\n", %lane, %x0, %x1, %x2 : i32, i32, i32, i32
  }
  return
}

// Each lane gives its own source, and the copies land in order of lane.
// RUN: run %s -e copies --block 64 --target gfx942 --input 0=128xi32=0
// LINE: 5: 58 58 11
// LINE: 22: 41 41 45
// LINE: 39: 24 24 79
// LINE: 56: 7 7 113
llvm.func @copies(%data: !llvm.ptr<1>) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %c63 = arith.constant 63 : i32
  %lane = rocdl.workitem.id.x : i32
  %resource = func.call @number(%data, %lane) : (!llvm.ptr<1>, i32) -> !llvm.ptr<8>
  %mirror = arith.subi %c63, %lane : i32
  %source = llvm.getelementptr %data[%mirror] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
  %offset = arith.muli %lane, %c8 : i32
  %first = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %second = llvm.getelementptr %first[64] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i32
  %third = llvm.getelementptr %first[128] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i32
  rocdl.load.to.lds %source, %first, 4, 0, 0 : !llvm.ptr<1>
  rocdl.global.load.lds %source, %second, 4, 0, 0
  rocdl.raw.ptr.buffer.load.lds %resource, %third, %c4, %offset, %c4, %c0, %c0
  rocdl.s.waitcnt 0
  func.call @show_slots(%lane) : (i32) -> ()
  llvm.return
}

// RUN: run %s -e async_copies --block 64 --target gfx942 --input 0=128xi32=0
// LINE: 5: 58 58 11
// LINE: 22: 41 41 45
// LINE: 39: 24 24 79
// LINE: 56: 7 7 113
llvm.func @async_copies(%data: !llvm.ptr<1>) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %c63 = arith.constant 63 : i32
  %lane = rocdl.workitem.id.x : i32
  %resource = func.call @number(%data, %lane) : (!llvm.ptr<1>, i32) -> !llvm.ptr<8>
  %mirror = arith.subi %c63, %lane : i32
  %source = llvm.getelementptr %data[%mirror] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
  %offset = arith.muli %lane, %c8 : i32
  %first = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %second = llvm.getelementptr %first[64] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i32
  %third = llvm.getelementptr %first[128] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i32
  rocdl.load.async.to.lds %source, %first, 4, 0, 0 : !llvm.ptr<1>, !llvm.ptr<3>
  rocdl.global.load.async.lds %source, %second, 4, 0, 0 : !llvm.ptr<1>, !llvm.ptr<3>
  rocdl.raw.ptr.buffer.load.async.lds %resource, %third, %c4, %offset, %c4, %c0, 0
  rocdl.asyncmark
  rocdl.wait.asyncmark 0
  func.call @show_slots(%lane) : (i32) -> ()
  llvm.return
}

// Each 16 lanes point at 8 bytes each, which form rows of 16 elements, and each lane gets one column. Here every
// element holds the number of the lane that points at it.
// RUN: run %s -e transposes --block 64 --target gfx950
// LINE: 5: 1 5 13 0 2 14
// LINE: 22: 17 21 29 16 18 30
// LINE: 39: 33 37 45 32 34 46
// LINE: 56: 50 54 62 49 51 63
gpu.func @transposes() kernel {
  %lane = rocdl.workitem.id.x : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %own = llvm.getelementptr %tile[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i64
  %short = arith.trunci %lane : i32 to i16
  %shorts = vector.broadcast %short : i16 to vector<4xi16>
  llvm.store %shorts, %own : vector<4xi16>, !llvm.ptr<3>
  %column16 = rocdl.ds.read.tr16.b64 %own : !llvm.ptr<3> -> vector<4xi16>
  %x:4 = vector.to_elements %column16 : vector<4xi16>

  %byte = arith.trunci %lane : i32 to i8
  %bytes = vector.broadcast %byte : i8 to vector<8xi8>
  llvm.store %bytes, %own : vector<8xi8>, !llvm.ptr<3>
  %words = rocdl.ds.read.tr8.b64 %own : !llvm.ptr<3> -> vector<2xi32>
  %column8 = vector.bitcast %words : vector<2xi32> to vector<8xi8>
  %y:8 = vector.to_elements %column8 : vector<8xi8>

  %chosen = func.call @is_shown(%lane) : (i32) -> i1
  scf.if %chosen {
    gpu.printf "%d: %d %d %d %d %d %d\n", %lane, %x#0, %x#1, %x#3, %y#0, %y#1, %y#7 : i32, i16, i16, i16, i8, i8, i8
  }
  gpu.return
}
}
