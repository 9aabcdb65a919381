// On a row of one value, rounding alone decides the sign of `x - mean`, and so what an infinite scale makes of it.
// RUN: fuzz %s %S/inputs/centred.mlir --input 1=f32=inf --cases 128 --seed 2
func.func @centre(%row: memref<7xf32>, %scale: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0.0 : f32
  %n = arith.constant 7.0 : f32
  %mean = scf.for %i = %c0 to %c7 step %c1 iter_args(%acc = %zero) -> f32 {
    %x = memref.load %row[%i] : memref<7xf32>
    %share = arith.divf %x, %n : f32
    %next = arith.addf %acc, %share : f32
    scf.yield %next : f32
  }
  %first = memref.load %row[%c0] : memref<7xf32>
  %centred = arith.subf %first, %mean : f32
  %scaled = arith.mulf %centred, %scale : f32
  return %scaled : f32
}
