// RUN: run %s --block 2 --input 0=1xi32=0
// EXIT: 1
// ERR: error[out-of-bounds]
// ERR: line 9 comes from model.py:12:7
gpu.module @kernels {
  gpu.func @k(%out: memref<1xi32>) kernel {
    %tid = gpu.thread_id x
    %one = arith.constant 1 : i32
    memref.store %one, %out[%tid] : memref<1xi32> loc(#loc1)
    gpu.return
  }
}
#loc = loc("model.py":12:7)
#loc1 = loc("store"(#loc))
