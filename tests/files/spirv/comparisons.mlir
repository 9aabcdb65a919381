// Comparisons, and ops on booleans.
// RUN: run %s
!ints = vector<4xi32>
!floats = vector<4xf32>
!bools = vector<4xi1>
func.func @main() {
  %a = spirv.Constant dense<[1, 2, 3, -1]> : !ints
  %b = spirv.Constant dense<[2, 2, 2, 2]> : !ints
  %0 = spirv.IEqual %a, %b : !ints
  vector.print %0 : !bools
  // LINE: ( 0, 1, 0, 0 )
  %1 = spirv.INotEqual %a, %b : !ints
  vector.print %1 : !bools
  // LINE: ( 1, 0, 1, 1 )
  %2 = spirv.SLessThan %a, %b : !ints
  vector.print %2 : !bools
  // LINE: ( 1, 0, 0, 1 )
  %3 = spirv.ULessThan %a, %b : !ints
  vector.print %3 : !bools
  // LINE: ( 1, 0, 0, 0 )
  %4 = spirv.SLessThanEqual %a, %b : !ints
  vector.print %4 : !bools
  // LINE: ( 1, 1, 0, 1 )
  %5 = spirv.ULessThanEqual %a, %b : !ints
  vector.print %5 : !bools
  // LINE: ( 1, 1, 0, 0 )
  %6 = spirv.SGreaterThan %a, %b : !ints
  vector.print %6 : !bools
  // LINE: ( 0, 0, 1, 0 )
  %7 = spirv.UGreaterThan %a, %b : !ints
  vector.print %7 : !bools
  // LINE: ( 0, 0, 1, 1 )
  %8 = spirv.SGreaterThanEqual %a, %b : !ints
  vector.print %8 : !bools
  // LINE: ( 0, 1, 1, 0 )
  %9 = spirv.UGreaterThanEqual %a, %b : !ints
  vector.print %9 : !bools
  // LINE: ( 0, 1, 1, 1 )
  %x = spirv.Constant dense<[1.0, 2.0, 3.0, 0x7FC00000]> : !floats
  %y = spirv.Constant dense<[2.0, 2.0, 2.0, 2.0]> : !floats
  %10 = spirv.FOrdEqual %x, %y : !floats
  vector.print %10 : !bools
  // LINE: ( 0, 1, 0, 0 )
  %11 = spirv.FUnordEqual %x, %y : !floats
  vector.print %11 : !bools
  // LINE: ( 0, 1, 0, 1 )
  %12 = spirv.FOrdNotEqual %x, %y : !floats
  vector.print %12 : !bools
  // LINE: ( 1, 0, 1, 0 )
  %13 = spirv.FUnordNotEqual %x, %y : !floats
  vector.print %13 : !bools
  // LINE: ( 1, 0, 1, 1 )
  %14 = spirv.FOrdLessThan %x, %y : !floats
  vector.print %14 : !bools
  // LINE: ( 1, 0, 0, 0 )
  %15 = spirv.FUnordLessThan %x, %y : !floats
  vector.print %15 : !bools
  // LINE: ( 1, 0, 0, 1 )
  %16 = spirv.FOrdLessThanEqual %x, %y : !floats
  vector.print %16 : !bools
  // LINE: ( 1, 1, 0, 0 )
  %17 = spirv.FUnordLessThanEqual %x, %y : !floats
  vector.print %17 : !bools
  // LINE: ( 1, 1, 0, 1 )
  %18 = spirv.FOrdGreaterThan %x, %y : !floats
  vector.print %18 : !bools
  // LINE: ( 0, 0, 1, 0 )
  %19 = spirv.FUnordGreaterThan %x, %y : !floats
  vector.print %19 : !bools
  // LINE: ( 0, 0, 1, 1 )
  %20 = spirv.FOrdGreaterThanEqual %x, %y : !floats
  vector.print %20 : !bools
  // LINE: ( 0, 1, 1, 0 )
  %21 = spirv.FUnordGreaterThanEqual %x, %y : !floats
  vector.print %21 : !bools
  // LINE: ( 0, 1, 1, 1 )
  %22 = spirv.Ordered %x, %y : !floats
  vector.print %22 : !bools
  // LINE: ( 1, 1, 1, 0 )
  %23 = spirv.Unordered %x, %y : !floats
  vector.print %23 : !bools
  // LINE: ( 0, 0, 0, 1 )
  %odd = spirv.Constant dense<[1.0, 1.0e-40, 0x7F800000, 0x7FC00000]> : !floats
  %24 = spirv.IsNan %odd : !floats
  vector.print %24 : !bools
  // LINE: ( 0, 0, 0, 1 )
  %25 = spirv.IsInf %odd : !floats
  vector.print %25 : !bools
  // LINE: ( 0, 0, 1, 0 )
  %26 = spirv.IsFinite %odd : !floats
  vector.print %26 : !bools
  // LINE: ( 1, 1, 0, 0 )
  %27 = spirv.IsNormal %odd : !floats
  vector.print %27 : !bools
  // LINE: ( 1, 0, 0, 0 )
  %p = spirv.Constant dense<[false, false, true, true]> : !bools
  %q = spirv.Constant dense<[false, true, false, true]> : !bools
  %28 = spirv.LogicalAnd %p, %q : !bools
  vector.print %28 : !bools
  // LINE: ( 0, 0, 0, 1 )
  %29 = spirv.LogicalOr %p, %q : !bools
  vector.print %29 : !bools
  // LINE: ( 0, 1, 1, 1 )
  %30 = spirv.LogicalEqual %p, %q : !bools
  vector.print %30 : !bools
  // LINE: ( 1, 0, 0, 1 )
  %31 = spirv.LogicalNotEqual %p, %q : !bools
  vector.print %31 : !bools
  // LINE: ( 0, 1, 1, 0 )
  %32 = spirv.LogicalNot %p : !bools
  vector.print %32 : !bools
  // LINE: ( 1, 1, 0, 0 )
  %33 = spirv.All %p : !bools
  vector.print %33 : i1
  // LINE: 0
  %34 = spirv.Any %p : !bools
  vector.print %34 : i1
  // LINE: 1
  spirv.KHR.AssumeTrue %34
  %35 = spirv.Select %p, %a, %b : !bools, !ints
  vector.print %35 : !ints
  // LINE: ( 2, 2, 3, -1 )
  %36 = spirv.Select %34, %a, %b : i1, !ints
  vector.print %36 : !ints
  // LINE: ( 1, 2, 3, -1 )
  return
}
