// Ops that only LLVM versions before or after 22 have.
// RUN: run %s
func.func @main() {
  // `minf` became `minimumf`: it passes a NaN on, and orders the zeros.
  %x = arith.constant dense<[0x7FC00000, 0.0, 2.0]> : vector<3xf32>
  %y = arith.constant dense<[3.0, -0.0, -2.0]> : vector<3xf32>
  %0 = arith.minf %x, %y : vector<3xf32>
  vector.print %0 : vector<3xf32>
  // LINE: ( nan, -0, -2 )

  // 1027 needs 11 bits, and bf16 has 8.
  %half = arith.constant dense<[1027.0, -0.375]> : vector<2xf16>
  %brain = arith.convertf %half : vector<2xf16> to vector<2xbf16>
  %1 = arith.extf %brain : vector<2xbf16> to vector<2xf32>
  vector.print %1 : vector<2xf32>
  // LINE: ( 1024, -0.375 )

  %small = arith.constant dense<[1.0e-40, -1.0e-40, 2.0e-38]> : vector<3xf32>
  %2 = arith.flush_denormals %small : vector<3xf32>
  vector.print %2 : vector<3xf32>
  // LINE: ( 0, -0, 2e-38 )

  %a = arith.constant dense<[3, -1, 5]> : vector<3xi8>
  %b = arith.constant dense<[5, 1, 5]> : vector<3xi8>
  %difference, %borrow = arith.subui_extended %a, %b : vector<3xi8>, vector<3xi1>
  vector.print %difference : vector<3xi8>
  // LINE: ( -2, -2, 0 )
  vector.print %borrow : vector<3xi1>
  // LINE: ( 1, 0, 0 )

  %position = arith.constant 2 : i32
  %3 = vector.extractelement %a[%position : i32] : vector<3xi8>
  vector.print %3 : i8
  // LINE: 5
  return
}
