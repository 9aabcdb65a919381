// Sums each row: a strided loop, then the subgroups, then their totals through workgroup memory.
!totals = memref<8xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @row_sums(%rows: memref<512x2048xf32>, %sums: memref<512xf32>) workgroup(%totals: !totals) kernel
      attributes {known_grid_size = array<i32: 512, 1, 1>, known_block_size = array<i32: 256, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c256 = arith.constant 256 : index
    %c2048 = arith.constant 2048 : index
    %zero = arith.constant 0.0 : f32
    %row = gpu.block_id x
    %thread = gpu.thread_id x
    %own = scf.for %column = %thread to %c2048 step %c256 iter_args(%sum = %zero) -> f32 {
      %x = memref.load %rows[%row, %column] : memref<512x2048xf32>
      %next = arith.addf %sum, %x : f32
      scf.yield %next : f32
    }
    %total = gpu.subgroup_reduce add %own : (f32) -> f32
    %subgroup = gpu.subgroup_id : index
    memref.store %total, %totals[%subgroup] : !totals
    gpu.barrier
    %first = arith.cmpi eq, %thread, %c0 : index
    scf.if %first {
      %all = vector.load %totals[%c0] : !totals, vector<8xf32>
      %sum = vector.reduction <add>, %all : vector<8xf32> into f32
      memref.store %sum, %sums[%row] : memref<512xf32>
    }
    gpu.return
  }
}
