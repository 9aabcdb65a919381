// Both kernels leave half of the output unwritten, and round differently. That is no mismatch on any draw.
// RUN: compare %S/inputs/upper_half.mlir %s --block 32
gpu.module @kernels {
  gpu.func @products(%in: memref<32x3xf32>, %out: memref<64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c32 = arith.constant 32 : index
    %t = gpu.thread_id x
    %a = memref.load %in[%t, %c0] : memref<32x3xf32>
    %b = memref.load %in[%t, %c1] : memref<32x3xf32>
    %c = memref.load %in[%t, %c2] : memref<32x3xf32>
    %two = arith.mulf %b, %c : f32
    %three = arith.mulf %two, %a : f32
    %at = arith.addi %t, %c32 : index
    memref.store %three, %out[%at] : memref<64xf32>
    gpu.return
  }
}
