// Each rounding mode of a narrowing, at ties, between them and past the largest number.
// RUN: run %s
// OUT: ret0: 5xf32=2048 2052 -2048 2052 inf
// OUT: ret1: 5xf32=2048 2050 -2050 2050 65504
// OUT: ret2: 5xf32=2050 2052 -2048 2052 inf
// OUT: ret3: 5xf32=2048 2050 -2048 2050 65504
// OUT: ret4: 5xf32=2050 2052 -2050 2052 inf
!wide = vector<5xf32>
!narrow = vector<5xf16>
func.func @main() -> (!wide, !wide, !wide, !wide, !wide) {
  %x = arith.constant dense<[2049.0, 2051.0, -2049.0, 2051.5, 70000.0]> : !wide
  %even = arith.truncf %x to_nearest_even : !wide to !narrow
  %down = arith.truncf %x downward : !wide to !narrow
  %up = arith.truncf %x upward : !wide to !narrow
  %zero = arith.truncf %x toward_zero : !wide to !narrow
  %away = arith.truncf %x to_nearest_away fastmath<contract> : !wide to !narrow
  %0 = arith.extf %even : !narrow to !wide
  %1 = arith.extf %down : !narrow to !wide
  %2 = arith.extf %up : !narrow to !wide
  %3 = arith.extf %zero : !narrow to !wide
  %4 = arith.extf %away : !narrow to !wide
  return %0, %1, %2, %3, %4 : !wide, !wide, !wide, !wide, !wide
}
