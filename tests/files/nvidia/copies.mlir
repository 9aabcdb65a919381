// RUN: run %s -e partial --block 2 --input 0=6xf32="1 2 3 4 5 6" --input 1=i1=1 --expect 2=8xf32="1 2 3 4 5 6 0 0"
// RUN: run %s -e partial --block 2 --input 0=6xf32="1 2 3 4 5 6" --input 1=i1=0
// EXIT: 1
// ERR: data-race
// RUN: run %s -e partial --block 2 --input 0=6xf32=1 --input 1=i1=1 --target sm_75
// EXIT: 1
// ERR: `nvgpu.device_async_copy` needs an instruction that sm_75 lacks
// Lane 4g + t holds columns 2t and 2t + 1 of row g, and so gets rows 2t and 2t + 1 of column g when it is transposed.
// RUN: run %s -e tiles --block 32 --target sm_90
// OUT: 0: 0 8
// OUT: 6: 33 41
// OUT: 31: 55 63
!tile = memref<8xf32, #gpu.address_space<workgroup>>

gpu.func @partial(%in: memref<6xf32>, %waits: i1, %out: memref<8xf32>) workgroup(%tile: !tile) kernel {
  %tid = gpu.thread_id x
  %start = affine.apply affine_map<(thread) -> (thread * 4)>(%tid)
  %present = affine.min affine_map<(start) -> (4, 6 - start)>(%start)
  %copy = nvgpu.device_async_copy %in[%start], %tile[%start], 4, %present : memref<6xf32> to !tile
  %group = nvgpu.device_async_create_group %copy
  %empty = nvgpu.device_async_create_group
  %zero = arith.constant 0 : index
  scf.if %waits {
    nvgpu.device_async_wait %group {numGroups = 1 : i32}
  } else {
    nvgpu.device_async_wait %group numGroups = 2
  }
  %values = vector.load %tile[%start] : !tile, vector<4xf32>
  vector.store %values, %out[%start] : memref<8xf32>, vector<4xf32>
  gpu.return
}

llvm.mlir.global internal @shared() {addr_space = 3 : i32} : !llvm.array<64 x i16>

gpu.func @tiles() kernel {
  %lane = nvvm.read.ptx.sreg.laneid : i32
  %both = arith.constant 0x00020002 : i32
  %next = arith.constant 0x00010000 : i32
  %even = arith.muli %lane, %both : i32
  %pair = arith.addi %even, %next : i32
  %base = llvm.mlir.addressof @shared : !llvm.ptr<3>
  %row = llvm.getelementptr %base[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.array<8 x i16>
  nvvm.stmatrix %row, %pair layout = <row>, shape = <m = 8, n = 8>, element_type = <b16> : !llvm.ptr<3>, i32
  %read = nvvm.ldmatrix %row {num = 1 : i32, layout = #nvvm.mma_layout<col>} : (!llvm.ptr<3>) -> i32
  %halves = llvm.bitcast %read : i32 to vector<2xi16>
  %x:2 = vector.to_elements %halves : vector<2xi16>
  gpu.printf "%d: %d %d\n", %lane, %x#0, %x#1 : i32, i16, i16
  gpu.return
}
