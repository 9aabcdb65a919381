// The float ops and intrinsics. The values are mlir-runner's.
// RUN: run %s
!floats = vector<4xf32>

llvm.func @main() {
  %x = llvm.mlir.constant(dense<[2.5, -3.5, 0.75, -0.25]> : !floats) : !floats
  %y = llvm.mlir.constant(dense<[-2.0, 1.5, 0.75, -8.0]> : !floats) : !floats
  %positive = llvm.mlir.constant(dense<[0.3, 1.0, 8.0, 1000.0]> : !floats) : !floats
  %unit = llvm.mlir.constant(dense<[-1.0, -0.3, 0.5, 0.9]> : !floats) : !floats
  %0 = llvm.fadd %x, %y : !floats
  vector.print %0 : !floats
  // LINE: ( 0.5, -2, 1.5, -8.25 )
  %1 = llvm.fsub %x, %y : !floats
  vector.print %1 : !floats
  // LINE: ( 4.5, -5, 0, 7.75 )
  %2 = llvm.fmul %x, %y : !floats
  vector.print %2 : !floats
  // LINE: ( -5, -5.25, 0.5625, 2 )
  %3 = llvm.fdiv %x, %y : !floats
  vector.print %3 : !floats
  // LINE: ( -1.25, -2.33333, 1, 0.03125 )
  %4 = llvm.frem %x, %y : !floats
  vector.print %4 : !floats
  // LINE: ( 0.5, -0.5, 0, -0.25 )
  %5 = llvm.fneg %x : !floats
  vector.print %5 : !floats
  // LINE: ( -2.5, 3.5, -0.75, 0.25 )
  %6 = llvm.intr.fma(%x, %y, %positive) : (!floats, !floats, !floats) -> !floats
  vector.print %6 : !floats
  // LINE: ( -4.7, -4.25, 8.5625, 1002 )
  %7 = llvm.intr.fmuladd(%x, %y, %positive) : (!floats, !floats, !floats) -> !floats
  vector.print %7 : !floats
  // LINE: ( -4.7, -4.25, 8.5625, 1002 )
  %8 = llvm.intr.copysign(%x, %y) : (!floats, !floats) -> !floats
  vector.print %8 : !floats
  // LINE: ( -2.5, 3.5, 0.75, -0.25 )
  %9 = llvm.intr.atan2(%x, %y) : (!floats, !floats) -> !floats
  vector.print %9 : !floats
  // LINE: ( 2.24554, -1.1659, 0.785398, -3.11035 )
  %10 = llvm.intr.fabs(%x) : (!floats) -> !floats
  vector.print %10 : !floats
  // LINE: ( 2.5, 3.5, 0.75, 0.25 )

  // Rounding and conversion.
  %11 = llvm.intr.ceil(%x) : (!floats) -> !floats
  vector.print %11 : !floats
  // LINE: ( 3, -3, 1, -0 )
  %12 = llvm.intr.floor(%x) : (!floats) -> !floats
  vector.print %12 : !floats
  // LINE: ( 2, -4, 0, -1 )
  %13 = llvm.intr.trunc(%x) : (!floats) -> !floats
  vector.print %13 : !floats
  // LINE: ( 2, -3, 0, -0 )
  %14 = llvm.intr.round(%x) : (!floats) -> !floats
  vector.print %14 : !floats
  // LINE: ( 3, -4, 1, -0 )
  %15 = llvm.intr.roundeven(%x) : (!floats) -> !floats
  vector.print %15 : !floats
  // LINE: ( 2, -4, 1, -0 )
  %16 = llvm.intr.rint(%x) : (!floats) -> !floats
  vector.print %16 : !floats
  // LINE: ( 2, -4, 1, -0 )
  %17 = llvm.intr.nearbyint(%x) : (!floats) -> !floats
  vector.print %17 : !floats
  // LINE: ( 2, -4, 1, -0 )
  %18 = llvm.fptosi %x : !floats to vector<4xi32>
  vector.print %18 : vector<4xi32>
  // LINE: ( 2, -3, 0, 0 )
  %large = llvm.mlir.constant(3.0e9 : f32) : f32
  %19 = llvm.fptoui %large : f32 to i32
  vector.print %19 : i32
  // LINE: -1294967296
  %all_ones = llvm.mlir.constant(-1 : i16) : i16
  %20 = llvm.uitofp %all_ones : i16 to f32
  vector.print %20 : f32
  // LINE: 65535
  %tie = llvm.mlir.constant(-2.5 : f32) : f32
  %21 = llvm.intr.lrint(%tie) : (f32) -> i64
  vector.print %21 : i64
  // LINE: -2
  %22 = llvm.intr.llrint(%tie) : (f32) -> i64
  vector.print %22 : i64
  // LINE: -2
  %23 = llvm.intr.llround(%tie) : (f32) -> i64
  vector.print %23 : i64
  // LINE: -3

  // Elementary functions.
  %24 = llvm.intr.exp(%x) : (!floats) -> !floats
  vector.print %24 : !floats
  // LINE: ( 12.1825, 0.0301974, 2.117, 0.778801 )
  %25 = llvm.intr.exp2(%x) : (!floats) -> !floats
  vector.print %25 : !floats
  // LINE: ( 5.65685, 0.0883883, 1.68179, 0.840896 )
  %26 = llvm.intr.exp10(%x) : (!floats) -> !floats
  vector.print %26 : !floats
  // LINE: ( 316.228, 0.000316228, 5.62341, 0.562341 )
  %27 = llvm.intr.sin(%x) : (!floats) -> !floats
  vector.print %27 : !floats
  // LINE: ( 0.598472, 0.350783, 0.681639, -0.247404 )
  %28 = llvm.intr.cos(%x) : (!floats) -> !floats
  vector.print %28 : !floats
  // LINE: ( -0.801144, -0.936457, 0.731689, 0.968912 )
  %29 = llvm.intr.tan(%x) : (!floats) -> !floats
  vector.print %29 : !floats
  // LINE: ( -0.747022, -0.374586, 0.931596, -0.255342 )
  %30 = llvm.intr.atan(%x) : (!floats) -> !floats
  vector.print %30 : !floats
  // LINE: ( 1.19029, -1.2925, 0.643501, -0.244979 )
  %31 = llvm.intr.sinh(%x) : (!floats) -> !floats
  vector.print %31 : !floats
  // LINE: ( 6.0502, -16.5426, 0.822317, -0.252612 )
  %32 = llvm.intr.cosh(%x) : (!floats) -> !floats
  vector.print %32 : !floats
  // LINE: ( 6.13229, 16.5728, 1.29468, 1.03141 )
  %33 = llvm.intr.tanh(%x) : (!floats) -> !floats
  vector.print %33 : !floats
  // LINE: ( 0.986614, -0.998178, 0.635149, -0.244919 )
  %34 = llvm.intr.log(%positive) : (!floats) -> !floats
  vector.print %34 : !floats
  // LINE: ( -1.20397, 0, 2.07944, 6.90776 )
  %35 = llvm.intr.log2(%positive) : (!floats) -> !floats
  vector.print %35 : !floats
  // LINE: ( -1.73697, 0, 3, 9.96578 )
  %36 = llvm.intr.log10(%positive) : (!floats) -> !floats
  vector.print %36 : !floats
  // LINE: ( -0.522879, 0, 0.90309, 3 )
  %37 = llvm.intr.sqrt(%positive) : (!floats) -> !floats
  vector.print %37 : !floats
  // LINE: ( 0.547723, 1, 2.82843, 31.6228 )
  %38 = llvm.intr.asin(%unit) : (!floats) -> !floats
  vector.print %38 : !floats
  // LINE: ( -1.5708, -0.304693, 0.523599, 1.11977 )
  %39 = llvm.intr.acos(%unit) : (!floats) -> !floats
  vector.print %39 : !floats
  // LINE: ( 3.14159, 1.87549, 1.0472, 0.451027 )
  %40 = llvm.intr.pow(%positive, %x) : (!floats, !floats) -> !floats
  vector.print %40 : !floats
  // LINE: ( 0.049295, 1, 4.75683, 0.177828 )
  %power = llvm.mlir.constant(-3 : i32) : i32
  %41 = llvm.intr.powi(%x, %power) : (!floats, i32) -> !floats
  vector.print %41 : !floats
  // LINE: ( 0.064, -0.0233236, 2.37037, -64 )
  %both = llvm.intr.sincos(%tie) : (f32) -> !llvm.struct<(f32, f32)>
  %42 = llvm.extractvalue %both[0] : !llvm.struct<(f32, f32)>
  vector.print %42 : f32
  // LINE: -0.598472
  %43 = llvm.extractvalue %both[1] : !llvm.struct<(f32, f32)>
  vector.print %43 : f32
  // LINE: -0.801144

  // NaNs and signed zeros.
  %left = llvm.mlir.constant(dense<[0x7FC00000, 1.0, -4.0, 2.0]> : !floats) : !floats
  %right = llvm.mlir.constant(dense<[3.0, 0x7FC00000, 5.0, 2.0]> : !floats) : !floats
  %44 = llvm.fcmp "olt" %left, %right : !floats
  vector.print %44 : vector<4xi1>
  // LINE: ( 0, 0, 1, 0 )
  %45 = llvm.fcmp "ule" %left, %right : !floats
  vector.print %45 : vector<4xi1>
  // LINE: ( 1, 1, 1, 1 )
  %46 = llvm.fcmp "one" %left, %right : !floats
  vector.print %46 : vector<4xi1>
  // LINE: ( 0, 0, 1, 0 )
  %47 = llvm.fcmp "ueq" %left, %right : !floats
  vector.print %47 : vector<4xi1>
  // LINE: ( 1, 1, 0, 1 )
  %48 = llvm.fcmp "uno" %left, %right : !floats
  vector.print %48 : vector<4xi1>
  // LINE: ( 1, 1, 0, 0 )
  %49 = llvm.intr.maxnum(%left, %right) : (!floats, !floats) -> !floats
  vector.print %49 : !floats
  // LINE: ( 3, 1, 5, 2 )
  %50 = llvm.intr.minnum(%left, %right) : (!floats, !floats) -> !floats
  vector.print %50 : !floats
  // LINE: ( 3, 1, -4, 2 )
  %51 = llvm.intr.maximum(%left, %right) : (!floats, !floats) -> !floats
  vector.print %51 : !floats
  // LINE: ( nan, nan, 5, 2 )
  %52 = llvm.intr.minimum(%left, %right) : (!floats, !floats) -> !floats
  vector.print %52 : !floats
  // LINE: ( nan, nan, -4, 2 )
  %zeros = llvm.mlir.constant(dense<[0.0, -0.0, 0.0, -0.0]> : !floats) : !floats
  %other_zeros = llvm.mlir.constant(dense<[0.0, 0.0, -0.0, -0.0]> : !floats) : !floats
  %53 = llvm.intr.maximum(%zeros, %other_zeros) : (!floats, !floats) -> !floats
  vector.print %53 : !floats
  // LINE: ( 0, 0, 0, -0 )
  %54 = llvm.intr.minimum(%zeros, %other_zeros) : (!floats, !floats) -> !floats
  vector.print %54 : !floats
  // LINE: ( 0, -0, -0, -0 )

  // Reductions.
  %55 = "llvm.intr.vector.reduce.fadd"(%tie, %x) : (f32, !floats) -> f32
  vector.print %55 : f32
  // LINE: -3
  %56 = "llvm.intr.vector.reduce.fmul"(%tie, %x) : (f32, !floats) -> f32
  vector.print %56 : f32
  // LINE: -4.10156
  %57 = llvm.intr.vector.reduce.fmax(%left) : (!floats) -> f32
  vector.print %57 : f32
  // LINE: 2
  %58 = llvm.intr.vector.reduce.fmin(%left) : (!floats) -> f32
  vector.print %58 : f32
  // LINE: -4
  %59 = llvm.intr.vector.reduce.fmaximum(%left) : (!floats) -> f32
  vector.print %59 : f32
  // LINE: nan
  %60 = llvm.intr.vector.reduce.fminimum(%left) : (!floats) -> f32
  vector.print %60 : f32
  // LINE: nan
  %61 = llvm.intr.vector.reduce.fmaximum(%x) : (!floats) -> f32
  vector.print %61 : f32
  // LINE: 2.5
  %62 = llvm.intr.vector.reduce.fminimum(%x) : (!floats) -> f32
  vector.print %62 : f32
  // LINE: -3.5
  llvm.return
}
