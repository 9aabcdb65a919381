// The kernels of the examples folder do what their comments say.
// RUN: run %S/../../../examples/fp8_matmul/lowered.mlir --input 0=96x512xf8E4M3FNUZ=1.5 --input 1=128x512xf8E4M3FNUZ=-2 --expect 2=96x128xf32=-1536
// RUN: compare %S/../../../examples/fp8_matmul/source.mlir %S/../../../examples/fp8_matmul/lowered.mlir
// RUN: run %S/../../../examples/histogram.mlir
// OUT: [103,  205,  0,  0,  205,  102,  204,  0,  0,  205]
// RUN: run %S/../../../examples/transpose_race.mlir
// EXIT: 1
// ERR: data-race
// RUN: run %S/../../../examples/block_sum.ll --block 128 --input 0=128xf32=1 --input 1=1xf32
// EXIT: 1
// OUT: %1: 1xf32=128
// ERR: data-race
// ERR: block_sum.cu:19
