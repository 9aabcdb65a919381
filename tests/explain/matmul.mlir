// A product whose first operand goes through a tile in workgroup memory.
gpu.module @kernels {
  gpu.func @matmul(%a: memref<8x32xf32>, %b: memref<32x8xf32>, %out: memref<8x8xf32>)
      workgroup(%tile: memref<8x8xf32, #gpu.address_space<workgroup>>) kernel
      attributes {known_grid_size = array<i32: 1, 1, 1>, known_block_size = array<i32: 8, 8, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c32 = arith.constant 32 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %total = scf.for %start = %c0 to %c32 step %c8 iter_args(%carried = %zero) -> f32 {
      %column = arith.addi %start, %x : index
      %fetched = memref.load %a[%y, %column] : memref<8x32xf32>
      gpu.barrier
      memref.store %fetched, %tile[%y, %x] : memref<8x8xf32, #gpu.address_space<workgroup>>
      gpu.barrier
      %partial = scf.for %i = %c0 to %c8 step %c1 iter_args(%sum = %carried) -> f32 {
        %k = arith.addi %start, %i : index
        %left = memref.load %tile[%y, %i] : memref<8x8xf32, #gpu.address_space<workgroup>>
        %right = memref.load %b[%k, %x] : memref<32x8xf32>
        %product = arith.mulf %left, %right : f32
        %next = arith.addf %sum, %product : f32
        scf.yield %next : f32
      }
      scf.yield %partial : f32
    }
    memref.store %total, %out[%y, %x] : memref<8x8xf32>
    gpu.return
  }
}
