// Ordinary values pass, and only a NaN shows the fault.
// RUN: compare %S/../compare/inputs/row_max.mlir %s
// RUN: fuzz %s %S/../compare/inputs/row_max.mlir --save %t/case
// EXIT: 1
// OUT: 1x1xf32=[NaN]
// RUN: run %t/case
// EXIT: 1
// ERR: should be NaN
// RUN: fuzz %s --reduction maximumf --seed 7
// EXIT: 1
// OUT: of seed 7 fails
// OUT: 1x1xf32=[NaN]
// RUN: fuzz %s --reduction maxnumf --cases 64
// RUN: fuzz %s --reduction maxsi
// EXIT: 2
// ERR: does not reduce f32 to f32
func.func @row_max(%in: memref<?x?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %rows = memref.dim %in, %c0 : memref<?x?xf32>
  %columns = memref.dim %in, %c1 : memref<?x?xf32>
  gpu.launch blocks(%row, %by, %bz) in (%gx = %rows, %gy = %c1, %gz = %c1)
             threads(%lane, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %start = arith.constant 0xFF800000 : f32
    %mine = scf.for %i = %lane to %columns step %c32 iter_args(%best = %start) -> f32 {
      %x = memref.load %in[%row, %i] : memref<?x?xf32>
      %next = arith.maxnumf %best, %x : f32
      scf.yield %next : f32
    }
    %all = gpu.subgroup_reduce maximumf %mine : (f32) -> f32
    memref.store %all, %out[%row] : memref<?xf32>
    gpu.terminator
  }
  return
}
