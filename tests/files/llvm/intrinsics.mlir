// Intrinsics at the ends of their ranges.
// RUN: run %s
// LINE: ( 127, 0, -2, -128 )
// LINE: ( 0, -128, 8, -127 )
// LINE: ( -56, -1, -2, -1 )
// LINE: ( 0, 56, 0, 0 )
// LINE: ( 100, -128, 127, -128 )
// LINE: ( 100, -29, -3, 1 )
// LINE: ( 100, -116, 7, 127 )
// LINE: ( 1, 1, 0, 1 )
// LINE: ( 100, 100, 3, -128 )
// LINE: ( 8, 6, 5, 7 )
// LINE: ( 0, -1, 1, -1 )
// LINE: 1687946112
// LINE: -100
// LINE: ( 1, 1, 1, 0, 0 )
// LINE: 1.60693e+20
// LINE: 3
// LINE: 1.25
!bytes = vector<4xi8>
!checked = !llvm.struct<(vector<4xi8>, vector<4xi1>)>
llvm.func @fmodf(f32, f32) -> f32
llvm.func @main() {
  %x = llvm.mlir.constant(dense<[100, -100, 3, -128]> : !bytes) : !bytes
  %y = llvm.mlir.constant(dense<[100, 100, -5, -1]> : !bytes) : !bytes
  %n = llvm.mlir.constant(dense<[0, 3, 7, 1]> : !bytes) : !bytes
  %0 = llvm.intr.sadd.sat(%x, %y) : (!bytes, !bytes) -> !bytes
  vector.print %0 : !bytes
  %1 = llvm.intr.ssub.sat(%x, %y) : (!bytes, !bytes) -> !bytes
  vector.print %1 : !bytes
  %2 = llvm.intr.uadd.sat(%x, %y) : (!bytes, !bytes) -> !bytes
  vector.print %2 : !bytes
  %3 = llvm.intr.usub.sat(%x, %y) : (!bytes, !bytes) -> !bytes
  vector.print %3 : !bytes
  %4 = llvm.intr.sshl.sat(%x, %n) : (!bytes, !bytes) -> !bytes
  vector.print %4 : !bytes
  %5 = llvm.intr.fshl(%x, %y, %n) : (!bytes, !bytes, !bytes) -> !bytes
  vector.print %5 : !bytes
  %6 = llvm.intr.fshr(%x, %y, %n) : (!bytes, !bytes, !bytes) -> !bytes
  vector.print %6 : !bytes
  %7 = "llvm.intr.smul.with.overflow"(%x, %y) : (!bytes, !bytes) -> !checked
  %8 = llvm.extractvalue %7[1] : !checked
  vector.print %8 : vector<4xi1>
  %9 = "llvm.intr.abs"(%x) <{is_int_min_poison = false}> : (!bytes) -> !bytes
  vector.print %9 : !bytes
  %10 = "llvm.intr.ctlz"(%n) <{is_zero_poison = false}> : (!bytes) -> !bytes
  vector.print %10 : !bytes
  %11 = llvm.intr.scmp(%x, %y) : (!bytes, !bytes) -> !bytes
  vector.print %11 : !bytes
  %word = llvm.bitcast %x : !bytes to i32
  %12 = llvm.intr.bswap(%word) : (i32) -> i32
  vector.print %12 : i32
  %13 = "llvm.intr.vector.reduce.umax"(%x) : (!bytes) -> i8
  vector.print %13 : i8

  %floats = llvm.mlir.constant(dense<[-1.0e-40, 0x7FC00000, 0x7F800000, 2.5, -0.0]> : vector<5xf32>) : vector<5xf32>
  // A quiet NaN, a negative subnormal number or +∞.
  %14 = "llvm.intr.is.fpclass"(%floats) <{bit = 530 : i32}> : (vector<5xf32>) -> vector<5xi1>
  vector.print %14 : vector<5xi1>
  %tiny = llvm.mlir.constant(1.0e-40 : f32) : f32
  %power = llvm.mlir.constant(200 : i32) : i32
  %15 = llvm.intr.ldexp(%tiny, %power) : (f32, i32) -> f32
  vector.print %15 : f32
  %half = llvm.mlir.constant(2.5 : f32) : f32
  %16 = llvm.intr.lround(%half) : (f32) -> i64
  vector.print %16 : i64
  %17 = llvm.call_intrinsic "llvm.fma.f32"(%half, %half, %half) : (f32, f32, f32) -> f32
  %18 = llvm.call @fmodf(%17, %half) : (f32, f32) -> f32
  vector.print %18 : f32
  llvm.return
}
