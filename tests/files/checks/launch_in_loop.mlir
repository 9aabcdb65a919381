// A launch in a loop keeps its plan, and its counter becomes a parameter. Its faults are found all the same.
// RUN: run %s --input 0=40xi32=0 --input 1=i64=10
// OUT: 8 8 8 8 9 9 9 9
// RUN: run %s --input 0=40xi32=0 --input 1=i64=11
// EXIT: 1
// ERR: out-of-bounds
func.func @main(%x: memref<?xi32>, %launches: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %launches step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
      %at = affine.apply affine_map<(i, t) -> (4 * i + t)>(%i, %t)
      %value = arith.index_cast %i : index to i32
      memref.store %value, %x[%at] : memref<?xi32>
      gpu.terminator
    }
  }
  return
}
