func.func @copy(%m: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = memref.load %m[%c0] : memref<2xf32>
  memref.store %x, %m[%c1] : memref<2xf32>
  return
}
