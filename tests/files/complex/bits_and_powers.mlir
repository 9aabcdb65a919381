// RUN: run %s
func.func @main() {
  %z = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %conjugate = complex.conj %z : complex<f32>
  %0 = complex.eq %z, %z : complex<f32>
  vector.print %0 : i1
  // LINE: 1
  %1 = complex.eq %z, %conjugate : complex<f32>
  vector.print %1 : i1
  // LINE: 0

  // The real part is the low half: 0x40000000_3F800000.
  %2 = complex.bitcast %z : complex<f32> to i64
  vector.print %2 : i64
  // LINE: 4611686019492741120

  %three = arith.constant 3 : i32
  %cube = complex.powi %z, %three : complex<f32>, i32
  %3 = complex.re %cube : complex<f32>
  vector.print %3 : f32
  // LINE: -11
  %4 = complex.im %cube : complex<f32>
  vector.print %4 : f32
  // LINE: -2
  return
}
