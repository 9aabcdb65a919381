// A maximum that starts from zero is wrong only on rows of negative numbers.
// RUN: compare %S/inputs/row_max.mlir %s --save %t/case
// EXIT: 1
// OUT: positive values: the outputs are equal
// OUT: negative values: the outputs differ
// ERR: 67 of 67 values of %out differ from those of
// ERR: memref.store %all
// RUN: run %t/case
// EXIT: 1
// RUN: compare %S/inputs/row_max.mlir %s --input '0=1x2xf32=-1 2' --input 1=1xf32
// OUT: the given inputs: the outputs are equal
// RUN: compare %S/inputs/row_max.mlir %s --atol 1
// RUN: compare %s
func.func @row_max(%in: memref<?x?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %rows = memref.dim %in, %c0 : memref<?x?xf32>
  %columns = memref.dim %in, %c1 : memref<?x?xf32>
  gpu.launch blocks(%row, %by, %bz) in (%gx = %rows, %gy = %c1, %gz = %c1)
             threads(%lane, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %start = arith.constant 0.0 : f32
    %mine = scf.for %i = %lane to %columns step %c32 iter_args(%best = %start) -> f32 {
      %x = memref.load %in[%row, %i] : memref<?x?xf32>
      %next = arith.maximumf %best, %x : f32
      scf.yield %next : f32
    }
    %all = gpu.subgroup_reduce maximumf %mine : (f32) -> f32
    memref.store %all, %out[%row] : memref<?xf32>
    gpu.terminator
  }
  return
}
