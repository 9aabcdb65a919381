// RUN: run %s --block 8 --save %t/case
// RUN: run %t/case
// RUN: run %t/case --input 0=8xbf16=100
// EXIT: 1
// ERR: error[mismatch]
// RUN: run %s --block 8 --save %t/case
// EXIT: 2
// ERR: is there already
gpu.module @kernels {
  gpu.func @negate(%in: memref<8xbf16>, %out: memref<8xbf16>) kernel {
    %tid = gpu.thread_id x
    %x = memref.load %in[%tid] : memref<8xbf16>
    %y = arith.negf %x : bf16
    memref.store %y, %out[%tid] : memref<8xbf16>
    gpu.return
  }
}
