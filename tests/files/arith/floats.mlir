// Float ops, with a NaN among the operands. The expected values are those of mlir-runner 22.
// RUN: run %s
func.func @main() {
  %a = arith.constant dense<[1.5, -2.5, 3.0, 0x7FC00000, 7.0]> : vector<5xf32>
  %b = arith.constant dense<[2.0, -4.0, 3.0, 1.0, 0.25]> : vector<5xf32>
  %n = arith.constant dense<[0, 3, -2, 1, 5]> : vector<5xi32>
  %0 = arith.addf %a, %b : vector<5xf32>
  vector.print %0 : vector<5xf32>
  // OUT: ( 3.5, -6.5, 6, nan, 7.25 )
  %1 = arith.subf %a, %b : vector<5xf32>
  vector.print %1 : vector<5xf32>
  // OUT: ( -0.5, 1.5, 0, nan, 6.75 )
  %2 = arith.mulf %a, %b : vector<5xf32>
  vector.print %2 : vector<5xf32>
  // OUT: ( 3, 10, 9, nan, 1.75 )
  %3 = arith.divf %a, %b : vector<5xf32>
  vector.print %3 : vector<5xf32>
  // OUT: ( 0.75, 0.625, 1, nan, 28 )
  %4 = arith.remf %a, %b : vector<5xf32>
  vector.print %4 : vector<5xf32>
  // OUT: ( 1.5, -2.5, 0, nan, 0 )
  %5 = arith.minimumf %a, %b : vector<5xf32>
  vector.print %5 : vector<5xf32>
  // OUT: ( 1.5, -4, 3, nan, 0.25 )
  %6 = arith.maximumf %a, %b : vector<5xf32>
  vector.print %6 : vector<5xf32>
  // OUT: ( 2, -2.5, 3, nan, 7 )
  %7 = arith.minnumf %a, %b : vector<5xf32>
  vector.print %7 : vector<5xf32>
  // OUT: ( 1.5, -4, 3, 1, 0.25 )
  %8 = arith.maxnumf %a, %b : vector<5xf32>
  vector.print %8 : vector<5xf32>
  // OUT: ( 2, -2.5, 3, 1, 7 )
  %9 = arith.cmpf false, %a, %b : vector<5xf32>
  vector.print %9 : vector<5xi1>
  // OUT: ( 0, 0, 0, 0, 0 )
  %10 = arith.cmpf oeq, %a, %b : vector<5xf32>
  vector.print %10 : vector<5xi1>
  // OUT: ( 0, 0, 1, 0, 0 )
  %11 = arith.cmpf ogt, %a, %b : vector<5xf32>
  vector.print %11 : vector<5xi1>
  // OUT: ( 0, 1, 0, 0, 1 )
  %12 = arith.cmpf oge, %a, %b : vector<5xf32>
  vector.print %12 : vector<5xi1>
  // OUT: ( 0, 1, 1, 0, 1 )
  %13 = arith.cmpf olt, %a, %b : vector<5xf32>
  vector.print %13 : vector<5xi1>
  // OUT: ( 1, 0, 0, 0, 0 )
  %14 = arith.cmpf ole, %a, %b : vector<5xf32>
  vector.print %14 : vector<5xi1>
  // OUT: ( 1, 0, 1, 0, 0 )
  %15 = arith.cmpf one, %a, %b : vector<5xf32>
  vector.print %15 : vector<5xi1>
  // OUT: ( 1, 1, 0, 0, 1 )
  %16 = arith.cmpf ord, %a, %b : vector<5xf32>
  vector.print %16 : vector<5xi1>
  // OUT: ( 1, 1, 1, 0, 1 )
  %17 = arith.cmpf ueq, %a, %b : vector<5xf32>
  vector.print %17 : vector<5xi1>
  // OUT: ( 0, 0, 1, 1, 0 )
  %18 = arith.cmpf ugt, %a, %b : vector<5xf32>
  vector.print %18 : vector<5xi1>
  // OUT: ( 0, 1, 0, 1, 1 )
  %19 = arith.cmpf uge, %a, %b : vector<5xf32>
  vector.print %19 : vector<5xi1>
  // OUT: ( 0, 1, 1, 1, 1 )
  %20 = arith.cmpf ult, %a, %b : vector<5xf32>
  vector.print %20 : vector<5xi1>
  // OUT: ( 1, 0, 0, 1, 0 )
  %21 = arith.cmpf ule, %a, %b : vector<5xf32>
  vector.print %21 : vector<5xi1>
  // OUT: ( 1, 0, 1, 1, 0 )
  %22 = arith.cmpf une, %a, %b : vector<5xf32>
  vector.print %22 : vector<5xi1>
  // OUT: ( 1, 1, 0, 1, 1 )
  %23 = arith.cmpf uno, %a, %b : vector<5xf32>
  vector.print %23 : vector<5xi1>
  // OUT: ( 0, 0, 0, 1, 0 )
  %24 = arith.cmpf true, %a, %b : vector<5xf32>
  vector.print %24 : vector<5xi1>
  // OUT: ( 1, 1, 1, 1, 1 )
  %25 = arith.negf %b : vector<5xf32>
  vector.print %25 : vector<5xf32>
  // OUT: ( -2, 4, -3, -1, -0.25 )
  %26 = arith.fptosi %b : vector<5xf32> to vector<5xi8>
  vector.print %26 : vector<5xi8>
  // OUT: ( 2, -4, 3, 1, 0 )
  %27 = arith.bitcast %b : vector<5xf32> to vector<5xi32>
  vector.print %27 : vector<5xi32>
  // OUT: ( 1073741824, -1065353216, 1077936128, 1065353216, 1048576000 )
  %28 = math.fpowi %b, %n : vector<5xf32>, vector<5xi32>
  vector.print %28 : vector<5xf32>
  // OUT: ( 1, -64, 0.111111, 1, 0.000976562 )
  return
}
