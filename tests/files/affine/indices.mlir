// Affine maps round toward minus infinity. The expected values are those of mlir-runner 22.
// RUN: run %s
func.func @main() {
  %x = arith.constant -7 : index
  %y = arith.constant 29 : index
  %s = arith.constant 3 : index
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 4 + 1000)>(%x)[%y]
  vector.print %0 : index
  // LINE: 998
  %1 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 3 + 1000)>(%x)[%y]
  vector.print %1 : index
  // LINE: 997
  %2 = affine.apply affine_map<(d0)[s0] -> (d0 ceildiv 4 + 1000)>(%x)[%y]
  vector.print %2 : index
  // LINE: 999
  %3 = affine.apply affine_map<(d0)[s0] -> (s0 ceildiv 3 + 1000)>(%x)[%y]
  vector.print %3 : index
  // LINE: 1010
  %4 = affine.apply affine_map<(d0)[s0] -> (d0 mod 4 + 1000)>(%x)[%y]
  vector.print %4 : index
  // LINE: 1001
  %5 = affine.apply affine_map<(d0)[s0] -> (d0 mod 3 + 1000)>(%x)[%y]
  vector.print %5 : index
  // LINE: 1002
  %6 = affine.apply affine_map<(d0)[s0] -> (-d0 * 2 - (s0 - 1) + 1000)>(%x)[%y]
  vector.print %6 : index
  // LINE: 986
  %7 = affine.min affine_map<(d0)[s0] -> (d0 + 20, s0, 16)>(%x)[%y]
  vector.print %7 : index
  // LINE: 13
  %8 = affine.max affine_map<(d0)[s0] -> (d0, s0, 16)>(%x)[%y]
  vector.print %8 : index
  // LINE: 29
  %9, %10, %11 = affine.delinearize_index %y into (2, %s, 4) : index, index, index
  vector.print %9 : index
  // LINE: 2
  vector.print %10 : index
  // LINE: 1
  vector.print %11 : index
  // LINE: 1
  %12, %13 = affine.delinearize_index %y into (8) : index, index
  vector.print %12 : index
  // LINE: 3
  vector.print %13 : index
  // LINE: 5
  %14 = affine.linearize_index [%y, %s, %s] by (5, 4) : index
  vector.print %14 : index
  // LINE: 595
  %15 = index.ceildivs %y, %s
  vector.print %15 : index
  // LINE: 10
  %16 = index.ceildivu %y, %s
  vector.print %16 : index
  // LINE: 10
  %17 = index.floordivs %y, %s
  vector.print %17 : index
  // LINE: 9
  %18 = index.rems %y, %s
  vector.print %18 : index
  // LINE: 2
  %19 = index.shl %y, %s
  vector.print %19 : index
  // LINE: 232
  %20 = index.shru %y, %s
  vector.print %20 : index
  // LINE: 3
  %21 = index.xor %y, %s
  vector.print %21 : index
  // LINE: 30
  %22 = index.cmp ugt(%x, %y)
  vector.print %22 : i1
  // LINE: 1
  %23 = index.casts %x : index to i16
  vector.print %23 : i16
  // LINE: -7
  return
}
