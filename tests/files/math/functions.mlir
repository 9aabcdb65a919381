// Each function of the math dialect. The expected values are those of mlir-runner 22.
// RUN: run %s
func.func @main() {
  %a = arith.constant dense<[0.125, 0.5, 0.75]> : vector<3xf32>
  %b = arith.constant dense<[1.5, 2.5, 8.0]> : vector<3xf32>
  %c = arith.constant dense<[-2.5, -0.5, 3.5]> : vector<3xf32>
  %odd = arith.constant dense<[0x7F800000, 0x7FC00000, 1.0]> : vector<3xf32>
  %0 = math.acos %a : vector<3xf32>
  vector.print %0 : vector<3xf32>
  // OUT: ( 1.44547, 1.0472, 0.722734 )
  %1 = math.asin %a : vector<3xf32>
  vector.print %1 : vector<3xf32>
  // OUT: ( 0.125328, 0.523599, 0.848062 )
  %2 = math.atan %a : vector<3xf32>
  vector.print %2 : vector<3xf32>
  // OUT: ( 0.124355, 0.463648, 0.643501 )
  %3 = math.atanh %a : vector<3xf32>
  vector.print %3 : vector<3xf32>
  // OUT: ( 0.125657, 0.549306, 0.972955 )
  %4 = math.cos %a : vector<3xf32>
  vector.print %4 : vector<3xf32>
  // OUT: ( 0.992198, 0.877583, 0.731689 )
  %5 = math.cosh %a : vector<3xf32>
  vector.print %5 : vector<3xf32>
  // OUT: ( 1.00782, 1.12763, 1.29468 )
  %6 = math.erf %a : vector<3xf32>
  vector.print %6 : vector<3xf32>
  // OUT: ( 0.140316, 0.5205, 0.711156 )
  %7 = math.erfc %a : vector<3xf32>
  vector.print %7 : vector<3xf32>
  // OUT: ( 0.859684, 0.4795, 0.288844 )
  %8 = math.expm1 %a : vector<3xf32>
  vector.print %8 : vector<3xf32>
  // OUT: ( 0.133148, 0.648721, 1.117 )
  %9 = math.log1p %a : vector<3xf32>
  vector.print %9 : vector<3xf32>
  // OUT: ( 0.117783, 0.405465, 0.559616 )
  %10 = math.sin %a : vector<3xf32>
  vector.print %10 : vector<3xf32>
  // OUT: ( 0.124675, 0.479426, 0.681639 )
  %11 = math.sinh %a : vector<3xf32>
  vector.print %11 : vector<3xf32>
  // OUT: ( 0.125326, 0.521095, 0.822317 )
  %12 = math.tan %a : vector<3xf32>
  vector.print %12 : vector<3xf32>
  // OUT: ( 0.125655, 0.546302, 0.931596 )
  %13 = math.tanh %a : vector<3xf32>
  vector.print %13 : vector<3xf32>
  // OUT: ( 0.124353, 0.462117, 0.635149 )
  %14 = math.acosh %b : vector<3xf32>
  vector.print %14 : vector<3xf32>
  // OUT: ( 0.962424, 1.5668, 2.76866 )
  %15 = math.asinh %b : vector<3xf32>
  vector.print %15 : vector<3xf32>
  // OUT: ( 1.19476, 1.64723, 2.77647 )
  %16 = math.cbrt %b : vector<3xf32>
  vector.print %16 : vector<3xf32>
  // OUT: ( 1.14471, 1.35721, 2 )
  %17 = math.exp %b : vector<3xf32>
  vector.print %17 : vector<3xf32>
  // OUT: ( 4.48169, 12.1825, 2980.96 )
  %18 = math.exp2 %b : vector<3xf32>
  vector.print %18 : vector<3xf32>
  // OUT: ( 2.82843, 5.65685, 256 )
  %19 = math.log %b : vector<3xf32>
  vector.print %19 : vector<3xf32>
  // OUT: ( 0.405465, 0.916291, 2.07944 )
  %20 = math.log10 %b : vector<3xf32>
  vector.print %20 : vector<3xf32>
  // OUT: ( 0.176091, 0.39794, 0.90309 )
  %21 = math.log2 %b : vector<3xf32>
  vector.print %21 : vector<3xf32>
  // OUT: ( 0.584962, 1.32193, 3 )
  %22 = math.rsqrt %b : vector<3xf32>
  vector.print %22 : vector<3xf32>
  // OUT: ( 0.816497, 0.632456, 0.353553 )
  %23 = math.sqrt %b : vector<3xf32>
  vector.print %23 : vector<3xf32>
  // OUT: ( 1.22474, 1.58114, 2.82843 )
  %24 = math.absf %c : vector<3xf32>
  vector.print %24 : vector<3xf32>
  // OUT: ( 2.5, 0.5, 3.5 )
  %25 = math.ceil %c : vector<3xf32>
  vector.print %25 : vector<3xf32>
  // OUT: ( -2, -0, 4 )
  %26 = math.floor %c : vector<3xf32>
  vector.print %26 : vector<3xf32>
  // OUT: ( -3, -1, 3 )
  %27 = math.round %c : vector<3xf32>
  vector.print %27 : vector<3xf32>
  // OUT: ( -3, -1, 4 )
  %28 = math.roundeven %c : vector<3xf32>
  vector.print %28 : vector<3xf32>
  // OUT: ( -2, -0, 4 )
  %29 = math.trunc %c : vector<3xf32>
  vector.print %29 : vector<3xf32>
  // OUT: ( -2, -0, 3 )
  %30 = math.atan2 %b, %c : vector<3xf32>
  vector.print %30 : vector<3xf32>
  // OUT: ( 2.60117, 1.76819, 1.15839 )
  %31 = math.copysign %b, %c : vector<3xf32>
  vector.print %31 : vector<3xf32>
  // OUT: ( -1.5, -2.5, 8 )
  %32 = math.powf %b, %c : vector<3xf32>
  vector.print %32 : vector<3xf32>
  // OUT: ( 0.362887, 0.632456, 1448.15 )
  %33 = math.fma %a, %b, %c : vector<3xf32>
  vector.print %33 : vector<3xf32>
  // OUT: ( -2.3125, 0.75, 9.5 )
  %34 = math.isnan %odd : vector<3xf32>
  vector.print %34 : vector<3xi1>
  // OUT: ( 0, 1, 0 )
  %35 = math.isfinite %odd : vector<3xf32>
  vector.print %35 : vector<3xi1>
  // OUT: ( 0, 0, 1 )
  return
}
