// The `index` dialect. An index prints as unsigned. The values are mlir-runner's.
// RUN: run %s
func.func @main() {
  %x = index.constant -23
  %y = index.constant 5
  %0 = index.add %x, %y
  vector.print %0 : index
  // LINE: 18446744073709551598
  %1 = index.sub %x, %y
  vector.print %1 : index
  // LINE: 18446744073709551588
  %2 = index.mul %x, %y
  vector.print %2 : index
  // LINE: 18446744073709551501
  %3 = index.divs %x, %y
  vector.print %3 : index
  // LINE: 18446744073709551612
  %4 = index.divu %x, %y
  vector.print %4 : index
  // LINE: 3689348814741910318
  %5 = index.remu %x, %y
  vector.print %5 : index
  // LINE: 3
  %6 = index.maxs %x, %y
  vector.print %6 : index
  // LINE: 5
  %7 = index.maxu %x, %y
  vector.print %7 : index
  // LINE: 18446744073709551593
  %8 = index.mins %x, %y
  vector.print %8 : index
  // LINE: 18446744073709551593
  %9 = index.minu %x, %y
  vector.print %9 : index
  // LINE: 5
  %10 = index.and %x, %y
  vector.print %10 : index
  // LINE: 1
  %11 = index.or %x, %y
  vector.print %11 : index
  // LINE: 18446744073709551597
  %12 = index.shrs %x, %y
  vector.print %12 : index
  // LINE: 18446744073709551615
  %13 = index.sizeof
  vector.print %13 : index
  // LINE: 64
  %14 = index.bool.constant true
  vector.print %14 : i1
  // LINE: 1
  %byte = arith.constant -2 : i8
  %15 = index.castu %byte : i8 to index
  vector.print %15 : index
  // LINE: 254
  %16 = index.castu %x : index to i16
  vector.print %16 : i16
  // LINE: -23
  return
}
