// The formats of mlir-runner.
// RUN: run %s
// OUT: ( 1.5e-07, 1.23457e+06, -inf, -0 )
// OUT: ( 0.0999756 )
// OUT: ( 255, 5 )
// OUT: 100% ( 18446744073709551615, 1 )
func.func @main() {
  %floats = arith.constant dense<[1.5e-7, 1234567.0, 0xFF800000, -0.0]> : vector<4xf32>
  vector.print %floats : vector<4xf32>
  %half = arith.constant dense<0.1> : vector<f16>
  vector.print %half : vector<f16>
  %bytes = arith.constant dense<[-1, 5]> : vector<2xi8>
  %unsigned = vector.bitcast %bytes : vector<2xi8> to vector<2xui8>
  vector.print %unsigned : vector<2xui8>
  %index = arith.constant -1 : index
  %true = arith.constant true
  vector.print str "100% "
  vector.print punctuation <open>
  vector.print %index : index punctuation <comma>
  vector.print %true : i1 punctuation <close>
  vector.print
  return
}
