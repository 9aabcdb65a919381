// Transposes a 32x32 matrix through workgroup memory. A column of the tile lies in one bank, unless its rows are padded.
!matrix = memref<32x32xf32>
!plain = memref<32x32xf32, #gpu.address_space<workgroup>>
!padded = memref<32x33xf32, #gpu.address_space<workgroup>>
gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
  gpu.func @plain(%in: !matrix, %out: !matrix) workgroup(%tile: !plain) kernel
      attributes {known_block_size = array<i32: 32, 32, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %element = memref.load %in[%y, %x] : !matrix
    memref.store %element, %tile[%y, %x] : !plain
    gpu.barrier
    %mirrored = memref.load %tile[%x, %y] : !plain
    memref.store %mirrored, %out[%y, %x] : !matrix
    gpu.return
  }
  gpu.func @padded(%in: !matrix, %out: !matrix) workgroup(%tile: !padded) kernel
      attributes {known_block_size = array<i32: 32, 32, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %element = memref.load %in[%y, %x] : !matrix
    memref.store %element, %tile[%y, %x] : !padded
    gpu.barrier
    %mirrored = memref.load %tile[%x, %y] : !padded
    memref.store %mirrored, %out[%y, %x] : !matrix
    gpu.return
  }
}
