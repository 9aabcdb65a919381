// The load is out of bounds on every draw. The floor changes no small integer, so the mismatch needs the second draw,
// and that is the one that is saved and reduced.
// RUN: compare %S/inputs/copy.mlir %s --block 4 --save %t/case
// EXIT: 1
// OUT: small integers: the outputs are equal
// OUT: values of mixed signs: the outputs differ
// RUN: run %t/case
// EXIT: 1
// ERR: out-of-bounds
// ERR: mismatch
// RUN: reduce %S/inputs/copy.mlir %s --block 4 -o %t/small.mlir
// OUT: it keeps the wrong value
gpu.module @kernels {
  gpu.func @copy(%in: memref<4xf32>, %out: memref<4xf32>) kernel {
    %t = gpu.thread_id x
    %c1 = arith.constant 1 : index
    %next = arith.addi %t, %c1 : index
    %unused = memref.load %in[%next] : memref<4xf32>
    %x = memref.load %in[%t] : memref<4xf32>
    %y = math.floor %x : f32
    memref.store %y, %out[%t] : memref<4xf32>
    gpu.return
  }
}
