gpu.module @kernels {
  gpu.func @scale(%in: memref<4xf32>, %by: f32, %out: memref<4xf32>) kernel {
    %i = gpu.thread_id x
    %x = memref.load %in[%i] : memref<4xf32>
    %y = arith.mulf %x, %by : f32
    memref.store %y, %out[%i] : memref<4xf32>
    gpu.return
  }
}
