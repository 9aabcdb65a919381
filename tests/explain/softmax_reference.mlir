// Plain loops on the host, with no launch.
func.func @softmax(%in: memref<2x32xf32>, %out: memref<2x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.125 : f32
  scf.for %row = %c0 to %c2 step %c1 {
    %total = scf.for %i = %c0 to %c32 step %c1 iter_args(%sum = %zero) -> f32 {
      %x = memref.load %in[%row, %i] : memref<2x32xf32>
      %scaled = arith.mulf %x, %scale : f32
      %weight = math.exp %scaled : f32
      memref.store %weight, %out[%row, %i] : memref<2x32xf32>
      %next = arith.addf %sum, %weight : f32
      scf.yield %next : f32
    }
    scf.for %i = %c0 to %c32 step %c1 {
      %weight = memref.load %out[%row, %i] : memref<2x32xf32>
      %share = arith.divf %weight, %total : f32
      memref.store %share, %out[%row, %i] : memref<2x32xf32>
    }
  }
  return
}
