// The loop misses a row. The squares, which are right, go.
// SIM-ONLY: the later runs read what `reduce` wrote
// RUN: reduce %S/inputs/sums.mlir %s --block 8 --input 0=4x8xi32=5 -o %t/small.mlir --watch %more --thread 0
// OUT: turn 2: %more = 15
// OUT: 21 of 37 lines are left
// OUT: it keeps the wrong value of %sums[0]
// RUN: run %t/small.mlir --block 8 --input 0=4x8xi32=5 --input 2=8xi32=0 --expect 1=8xi32=15 --expect 2=8xi32=0
// RUN: compare %S/inputs/sums.mlir %t/small.mlir --block 8
// EXIT: 1
// ERR: mismatch
// RUN: reduce %s %s --block 8 -o %t/none.mlir
// EXIT: 2
// ERR: the two kernels agree

gpu.module @kernels {
  gpu.func @sums(%in: memref<4x8xi32>, %sums: memref<8xi32>, %squares: memref<8xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %rows = arith.constant 3 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    %first = memref.load %in[%c0, %t] : memref<4x8xi32>
    %square = arith.muli %first, %first : i32
    memref.store %square, %squares[%t] : memref<8xi32>
    cf.br ^head(%c0, %zero : index, i32)
  ^head(%row: index, %sum: i32):
    %goes_on = arith.cmpi ult, %row, %rows : index
    cf.cond_br %goes_on, ^body, ^end
  ^body:
    %term = memref.load %in[%row, %t] : memref<4x8xi32>
    %more = arith.addi %sum, %term : i32
    %next = arith.addi %row, %c1 : index
    cf.br ^head(%next, %more : index, i32)
  ^end:
    memref.store %sum, %sums[%t] : memref<8xi32>
    gpu.return
  }
}
