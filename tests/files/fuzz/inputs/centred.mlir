func.func @centre(%row: memref<7xf32>, %scale: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0.0 : f32
  %n = arith.constant 7.0 : f32
  %sum = scf.for %i = %c0 to %c7 step %c1 iter_args(%acc = %zero) -> f32 {
    %x = memref.load %row[%i] : memref<7xf32>
    %next = arith.addf %acc, %x : f32
    scf.yield %next : f32
  }
  %mean = arith.divf %sum, %n : f32
  %first = memref.load %row[%c0] : memref<7xf32>
  %centred = arith.subf %first, %mean : f32
  %scaled = arith.mulf %centred, %scale : f32
  return %scaled : f32
}
