// The copy lands runs of two in their physical places. Logically, each odd row of four then has its runs swapped.
// RUN: run %s --block 8 --target gfx942 --input 0=8xi32="0 1 2 3 4 5 6 7" --expect 1=8xi32="0 1 2 3 6 7 4 5"
!tile = memref<8xi32, #gpu.address_space<workgroup>>

gpu.func @copy(%in: memref<8xi32>, %out: memref<8xi32>) kernel {
  %c0 = arith.constant 0 : index
  %tid = gpu.thread_id x
  %tile = memref.alloc() {iree_codegen.swizzle = #iree_codegen.xor_shuffle<4, 2>} : !tile
  amdgpu.gather_to_lds %in[%tid], %tile[%c0] : i32, memref<8xi32>, !tile
  %value = memref.load %tile[%tid] : !tile
  memref.store %value, %out[%tid] : memref<8xi32>
  gpu.return
}
