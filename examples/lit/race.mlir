// A reproducer that must keep being caught. `not` is built into lit, and turns a failure into a pass.
// RUN: not warpcheck run %s --block 64 2>&1 | FileCheck %s
// CHECK: error[data-race]

gpu.module @kernels {
  gpu.func @last_writer(%out: memref<1xindex>) kernel {
    %c0 = arith.constant 0 : index
    %tid = gpu.thread_id x
    memref.store %tid, %out[%c0] : memref<1xindex>
    gpu.return
  }
}
