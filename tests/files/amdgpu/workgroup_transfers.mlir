// The lanes copy 4 numbers each, in reverse, and then read the columns of what are now rows of 16.
// RUN: run %s --block 64 --target gfx950 --input 0=i1=1
// OUT: 0: 252 236 220 204
// OUT: 5: 249 233 217 201
// OUT: 60: 48 32 16 0
// RUN: run %s --block 64 --target gfx950 --input 0=i1=0
// EXIT: 1
// ERR: data-race
// RUN: run %s --block 64 --target gfx942 --input 0=i1=1
// EXIT: 1
// ERR: `amdgpu.transpose_load` needs an instruction that gfx942 lacks
!tile = memref<256xi16, #gpu.address_space<workgroup>>

gpu.func @transfer(%waits: i1, %data: memref<256xi16>) workgroup(%tile: !tile) kernel {
  %c0 = arith.constant 0 : index
  %c128 = arith.constant 128 : index
  %tid = gpu.thread_id x
  %own = affine.apply affine_map<(lane) -> (lane * 4)>(%tid)
  %steps = vector.step : vector<4xindex>
  %starts = vector.broadcast %own : index to vector<4xindex>
  %numbers = arith.addi %starts, %steps : vector<4xindex>
  %narrow = arith.index_cast %numbers : vector<4xindex> to vector<4xi16>
  vector.store %narrow, %data[%own] : memref<256xi16>, vector<4xi16>
  gpu.barrier

  %upper = affine.apply affine_map<(lane) -> (252 - (lane floordiv 2) * 4 + (lane mod 2) * 2)>(%tid)
  %lower = arith.subi %upper, %c128 : index
  amdgpu.gather_to_lds %data[%upper], %tile[%c0] : vector<2xi16>, memref<256xi16>, !tile
  amdgpu.gather_to_lds async %data[%lower], %tile[%c128] : vector<2xi16>, memref<256xi16>, !tile
  rocdl.asyncmark
  scf.if %waits {
    rocdl.wait.asyncmark 0
  }
  %column = amdgpu.transpose_load %tile[%own] : !tile -> vector<4xi16>
  %x:4 = vector.to_elements %column : vector<4xi16>
  gpu.printf "%d: %d %d %d %d\n", %tid, %x#0, %x#1, %x#2, %x#3 : index, i16, i16, i16, i16
  gpu.return
}
