// The workgroup that counts last has acquired what all the others stored. Its clock is as large as the grid.
// RUN: run %s --grid 8192 --block 1 --input 0=8192xi32 --input 1=1xi32=0 --input 2=1xi32
// OUT: 1xi32=8192
// OUT: 1xi32=24576
gpu.module @kernels {
  gpu.func @k(%parts: memref<8192xi32>, %count: memref<1xi32>, %out: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %part = arith.constant 3 : i32
    %others = arith.constant 8191 : i32
    %group = gpu.block_id x
    %groups = gpu.grid_dim x
    memref.store %part, %parts[%group] : memref<8192xi32>
    %before = memref.atomic_rmw addi %one, %count[%c0] : (i32, memref<1xi32>) -> i32
    %is_last = arith.cmpi eq, %before, %others : i32
    scf.if %is_last {
      %total = scf.for %i = %c0 to %groups step %c1 iter_args(%sum = %zero) -> i32 {
        %value = memref.load %parts[%i] : memref<8192xi32>
        %next = arith.addi %sum, %value : i32
        scf.yield %next : i32
      }
      memref.store %total, %out[%c0] : memref<1xi32>
    }
    gpu.return
  }
}
