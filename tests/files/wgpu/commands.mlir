// RUN: emit %s --to wgsl --grid 2
// OUT: fn kernel() {
// OUT: %twice = arith.addf %x, %x : f32
// OUT: add_f32(
// RUN: bench %s %s --grid 2 --backend sim --repeats 2
// OUT: least
// OUT: sim
// OUT: sim
// OUT: 8.00 FLOP
// OUT: 64.0 B
// RUN: bench %s --grid 2 --backend gpu --repeats 2
// OUT: transfer
// OUT: gpu
// ERR: ran on
// RUN: bench %s --grid 2,2 --backend sim
// EXIT: 1
// ERR: is not timed
// ERR: data-race
// RUN: run %s --grid 2 --backend gpu --adapter no-such-card
// EXIT: 2
// ERR: no adapter is named `no-such-card`
// ERR: there is
gpu.module @kernels {
  gpu.func @double(%data: memref<2x4xf32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %group = gpu.block_id x
    %thread = gpu.thread_id x
    %x = memref.load %data[%group, %thread] : memref<2x4xf32>
    %twice = arith.addf %x, %x : f32
    memref.store %twice, %data[%group, %thread] : memref<2x4xf32>
    gpu.return
  }
}
