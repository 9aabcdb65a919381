// Integer ops on every mix of signs. The expected values are those of mlir-runner 22.
// RUN: run %s
func.func @main() {
  %a = arith.constant dense<[7, -7, 7, -7, -128, 12]> : vector<6xi8>
  %b = arith.constant dense<[2, 2, -2, -2, 3, 4]> : vector<6xi8>
  %n = arith.constant dense<[0, 1, 2, 7, 1, 3]> : vector<6xi8>
  %0 = arith.addi %a, %b : vector<6xi8>
  vector.print %0 : vector<6xi8>
  // OUT: ( 9, -5, 5, -9, -125, 16 )
  %1 = arith.subi %a, %b : vector<6xi8>
  vector.print %1 : vector<6xi8>
  // OUT: ( 5, -9, 9, -5, 125, 8 )
  %2 = arith.muli %a, %b : vector<6xi8>
  vector.print %2 : vector<6xi8>
  // OUT: ( 14, -14, -14, 14, -128, 48 )
  %3 = arith.divsi %a, %b : vector<6xi8>
  vector.print %3 : vector<6xi8>
  // OUT: ( 3, -3, -3, 3, -42, 3 )
  %4 = arith.divui %a, %b : vector<6xi8>
  vector.print %4 : vector<6xi8>
  // OUT: ( 3, 124, 0, 0, 42, 3 )
  %5 = arith.remsi %a, %b : vector<6xi8>
  vector.print %5 : vector<6xi8>
  // OUT: ( 1, -1, 1, -1, -2, 0 )
  %6 = arith.remui %a, %b : vector<6xi8>
  vector.print %6 : vector<6xi8>
  // OUT: ( 1, 1, 7, -7, 2, 0 )
  %7 = arith.ceildivsi %a, %b : vector<6xi8>
  vector.print %7 : vector<6xi8>
  // OUT: ( 4, -3, -3, 4, -42, 3 )
  %8 = arith.ceildivui %a, %b : vector<6xi8>
  vector.print %8 : vector<6xi8>
  // OUT: ( 4, 125, 1, 1, 43, 3 )
  %9 = arith.floordivsi %a, %b : vector<6xi8>
  vector.print %9 : vector<6xi8>
  // OUT: ( 3, -4, -4, 3, -43, 3 )
  %10 = arith.andi %a, %b : vector<6xi8>
  vector.print %10 : vector<6xi8>
  // OUT: ( 2, 0, 6, -8, 0, 4 )
  %11 = arith.ori %a, %b : vector<6xi8>
  vector.print %11 : vector<6xi8>
  // OUT: ( 7, -5, -1, -1, -125, 12 )
  %12 = arith.xori %a, %b : vector<6xi8>
  vector.print %12 : vector<6xi8>
  // OUT: ( 5, -5, -7, 7, -125, 8 )
  %13 = arith.minsi %a, %b : vector<6xi8>
  vector.print %13 : vector<6xi8>
  // OUT: ( 2, -7, -2, -7, -128, 4 )
  %14 = arith.maxsi %a, %b : vector<6xi8>
  vector.print %14 : vector<6xi8>
  // OUT: ( 7, 2, 7, -2, 3, 12 )
  %15 = arith.minui %a, %b : vector<6xi8>
  vector.print %15 : vector<6xi8>
  // OUT: ( 2, 2, 7, -7, 3, 4 )
  %16 = arith.maxui %a, %b : vector<6xi8>
  vector.print %16 : vector<6xi8>
  // OUT: ( 7, -7, -2, -2, -128, 12 )
  %17 = arith.shli %a, %n : vector<6xi8>
  vector.print %17 : vector<6xi8>
  // OUT: ( 7, -14, 28, -128, 0, 96 )
  %18 = arith.shrsi %a, %n : vector<6xi8>
  vector.print %18 : vector<6xi8>
  // OUT: ( 7, -4, 1, -1, -64, 1 )
  %19 = arith.shrui %a, %n : vector<6xi8>
  vector.print %19 : vector<6xi8>
  // OUT: ( 7, 124, 1, 1, 64, 1 )
  %20, %21 = arith.mulsi_extended %a, %b : vector<6xi8>
  vector.print %20 : vector<6xi8>
  // OUT: ( 14, -14, -14, 14, -128, 48 )
  vector.print %21 : vector<6xi8>
  // OUT: ( 0, -1, -1, 0, -2, 0 )
  %22, %23 = arith.mului_extended %a, %b : vector<6xi8>
  vector.print %22 : vector<6xi8>
  // OUT: ( 14, -14, -14, 14, -128, 48 )
  vector.print %23 : vector<6xi8>
  // OUT: ( 0, 1, 6, -9, 1, 0 )
  %24, %25 = arith.addui_extended %a, %b : vector<6xi8>, vector<6xi1>
  vector.print %24 : vector<6xi8>
  // OUT: ( 9, -5, 5, -9, -125, 16 )
  vector.print %25 : vector<6xi1>
  // OUT: ( 0, 0, 1, 1, 0, 0 )
  %26 = arith.cmpi eq, %a, %b : vector<6xi8>
  vector.print %26 : vector<6xi1>
  // OUT: ( 0, 0, 0, 0, 0, 0 )
  %27 = arith.cmpi ne, %a, %b : vector<6xi8>
  vector.print %27 : vector<6xi1>
  // OUT: ( 1, 1, 1, 1, 1, 1 )
  %28 = arith.cmpi slt, %a, %b : vector<6xi8>
  vector.print %28 : vector<6xi1>
  // OUT: ( 0, 1, 0, 1, 1, 0 )
  %29 = arith.cmpi sle, %a, %b : vector<6xi8>
  vector.print %29 : vector<6xi1>
  // OUT: ( 0, 1, 0, 1, 1, 0 )
  %30 = arith.cmpi sgt, %a, %b : vector<6xi8>
  vector.print %30 : vector<6xi1>
  // OUT: ( 1, 0, 1, 0, 0, 1 )
  %31 = arith.cmpi sge, %a, %b : vector<6xi8>
  vector.print %31 : vector<6xi1>
  // OUT: ( 1, 0, 1, 0, 0, 1 )
  %32 = arith.cmpi ult, %a, %b : vector<6xi8>
  vector.print %32 : vector<6xi1>
  // OUT: ( 0, 0, 1, 1, 0, 0 )
  %33 = arith.cmpi ule, %a, %b : vector<6xi8>
  vector.print %33 : vector<6xi1>
  // OUT: ( 0, 0, 1, 1, 0, 0 )
  %34 = arith.cmpi ugt, %a, %b : vector<6xi8>
  vector.print %34 : vector<6xi1>
  // OUT: ( 1, 1, 0, 0, 1, 1 )
  %35 = arith.cmpi uge, %a, %b : vector<6xi8>
  vector.print %35 : vector<6xi1>
  // OUT: ( 1, 1, 0, 0, 1, 1 )
  %36 = arith.extsi %a : vector<6xi8> to vector<6xi32>
  vector.print %36 : vector<6xi32>
  // OUT: ( 7, -7, 7, -7, -128, 12 )
  %37 = arith.extui %a : vector<6xi8> to vector<6xi32>
  vector.print %37 : vector<6xi32>
  // OUT: ( 7, 249, 7, 249, 128, 12 )
  %38 = arith.sitofp %a : vector<6xi8> to vector<6xf32>
  vector.print %38 : vector<6xf32>
  // OUT: ( 7, -7, 7, -7, -128, 12 )
  %39 = arith.uitofp %a : vector<6xi8> to vector<6xf64>
  vector.print %39 : vector<6xf64>
  // OUT: ( 7, 249, 7, 249, 128, 12 )
  %40 = arith.index_castui %a : vector<6xi8> to vector<6xindex>
  vector.print %40 : vector<6xindex>
  // OUT: ( 7, 249, 7, 249, 128, 12 )
  %41 = math.ctlz %a : vector<6xi8>
  vector.print %41 : vector<6xi8>
  // OUT: ( 5, 0, 5, 0, 0, 4 )
  %42 = math.cttz %a : vector<6xi8>
  vector.print %42 : vector<6xi8>
  // OUT: ( 0, 0, 0, 0, 7, 2 )
  %43 = math.ctpop %a : vector<6xi8>
  vector.print %43 : vector<6xi8>
  // OUT: ( 3, 6, 3, 6, 1, 2 )
  %44 = math.absi %a : vector<6xi8>
  vector.print %44 : vector<6xi8>
  // OUT: ( 7, 7, 7, 7, -128, 12 )
  %45 = math.ipowi %b, %n : vector<6xi8>
  vector.print %45 : vector<6xi8>
  // OUT: ( 1, 2, 4, -128, 3, 64 )
  return
}
