// Narrow types that share words of memory, an atomic that WGSL lacks, and a print.
gpu.module @kernels {
  gpu.func @bytes(%in: memref<30xbf16>, %out: memref<30xf8E4M3FN>, %top: memref<1xf32>)
      kernel attributes {known_block_size = array<i32: 30, 1, 1>} {
    %c0 = arith.constant 0 : index
    %thread = gpu.thread_id x
    %x = memref.load %in[%thread] : memref<30xbf16>
    %wide = arith.extf %x : bf16 to f32
    %small = arith.truncf %wide : f32 to f8E4M3FN
    memref.store %small, %out[%thread] : memref<30xf8E4M3FN>
    %old = memref.atomic_rmw maximumf %wide, %top[%c0] : (f32, memref<1xf32>) -> f32
    gpu.printf "%f\n", %wide : f32
    gpu.return
  }
}
