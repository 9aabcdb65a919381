// A reduction in a loop that lanes leave at different turns.
gpu.module @kernels {
  gpu.func @divergence(%out: memref<64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %one = arith.constant 1 : i32
    %thread = gpu.thread_id x
    %total = scf.for %i = %c0 to %thread step %c8 iter_args(%sum = %one) -> i32 {
      %next = gpu.subgroup_reduce add %sum cluster(size = 4) : (i32) -> i32
      scf.yield %next : i32
    }
    memref.store %total, %out[%thread] : memref<64xi32>
    gpu.return
  }
}
