// The integer ops and intrinsics, on operands whose signs tell signed from unsigned. The values are mlir-runner's.
// RUN: run %s
!ints = vector<4xi32>
!bytes = vector<4xi8>
!checked = !llvm.struct<(vector<4xi8>, vector<4xi1>)>

llvm.func @main() {
  %x = llvm.mlir.constant(dense<[23, -23, 100, -7]> : !ints) : !ints
  %y = llvm.mlir.constant(dense<[5, 5, -9, -7]> : !ints) : !ints
  %amounts = llvm.mlir.constant(dense<[0, 1, 5, 31]> : !ints) : !ints
  %0 = llvm.mul %x, %y : !ints
  vector.print %0 : !ints
  // LINE: ( 115, -115, -900, 49 )
  %1 = llvm.sdiv %x, %y : !ints
  vector.print %1 : !ints
  // LINE: ( 4, -4, -11, 1 )
  %2 = llvm.udiv %x, %y : !ints
  vector.print %2 : !ints
  // LINE: ( 4, 858993454, 0, 1 )
  %3 = llvm.srem %x, %y : !ints
  vector.print %3 : !ints
  // LINE: ( 3, -3, 1, 0 )
  %4 = llvm.urem %x, %y : !ints
  vector.print %4 : !ints
  // LINE: ( 3, 3, 100, 0 )
  %5 = llvm.and %x, %y : !ints
  vector.print %5 : !ints
  // LINE: ( 5, 1, 100, -7 )
  %6 = llvm.or %x, %y : !ints
  vector.print %6 : !ints
  // LINE: ( 23, -19, -9, -7 )
  %7 = llvm.xor %x, %y : !ints
  vector.print %7 : !ints
  // LINE: ( 18, -20, -109, 0 )
  %8 = llvm.shl %x, %amounts : !ints
  vector.print %8 : !ints
  // LINE: ( 23, -46, 3200, -2147483648 )
  %9 = llvm.lshr %x, %amounts : !ints
  vector.print %9 : !ints
  // LINE: ( 23, 2147483636, 3, 1 )
  %10 = llvm.ashr %x, %amounts : !ints
  vector.print %10 : !ints
  // LINE: ( 23, -12, 3, -1 )
  %11 = llvm.intr.smax(%x, %y) : (!ints, !ints) -> !ints
  vector.print %11 : !ints
  // LINE: ( 23, 5, 100, -7 )
  %12 = llvm.intr.smin(%x, %y) : (!ints, !ints) -> !ints
  vector.print %12 : !ints
  // LINE: ( 5, -23, -9, -7 )
  %13 = llvm.intr.umax(%x, %y) : (!ints, !ints) -> !ints
  vector.print %13 : !ints
  // LINE: ( 23, -23, -9, -7 )
  %14 = llvm.intr.umin(%x, %y) : (!ints, !ints) -> !ints
  vector.print %14 : !ints
  // LINE: ( 5, 5, 100, -7 )
  %15 = llvm.intr.ucmp(%x, %y) : (!ints, !ints) -> !ints
  vector.print %15 : !ints
  // LINE: ( 1, 1, -1, 0 )
  %16 = llvm.intr.bitreverse(%x) : (!ints) -> !ints
  vector.print %16 : !ints
  // LINE: ( -402653184, -1744830465, 637534208, -1610612737 )
  %17 = llvm.intr.ctpop(%x) : (!ints) -> !ints
  vector.print %17 : !ints
  // LINE: ( 4, 29, 3, 30 )
  %18 = "llvm.intr.cttz"(%amounts) <{is_zero_poison = false}> : (!ints) -> !ints
  vector.print %18 : !ints
  // LINE: ( 32, 0, 0, 0 )
  %19 = llvm.freeze %x : !ints
  vector.print %19 : !ints
  // LINE: ( 23, -23, 100, -7 )
  %less = llvm.icmp "slt" %x, %y : !ints
  %20 = llvm.select %less, %x, %amounts : vector<4xi1>, !ints
  vector.print %20 : !ints
  // LINE: ( 0, -23, 5, 31 )

  // Reductions.
  %terms = llvm.mlir.constant(dense<[23, -19, 7, -3]> : !ints) : !ints
  %21 = "llvm.intr.vector.reduce.add"(%terms) : (!ints) -> i32
  vector.print %21 : i32
  // LINE: 8
  %22 = "llvm.intr.vector.reduce.mul"(%terms) : (!ints) -> i32
  vector.print %22 : i32
  // LINE: 9177
  %23 = "llvm.intr.vector.reduce.and"(%terms) : (!ints) -> i32
  vector.print %23 : i32
  // LINE: 5
  %24 = "llvm.intr.vector.reduce.or"(%terms) : (!ints) -> i32
  vector.print %24 : i32
  // LINE: -1
  %25 = "llvm.intr.vector.reduce.xor"(%terms) : (!ints) -> i32
  vector.print %25 : i32
  // LINE: 0
  %26 = "llvm.intr.vector.reduce.smax"(%terms) : (!ints) -> i32
  vector.print %26 : i32
  // LINE: 23
  %27 = "llvm.intr.vector.reduce.smin"(%terms) : (!ints) -> i32
  vector.print %27 : i32
  // LINE: -19
  %28 = "llvm.intr.vector.reduce.umin"(%terms) : (!ints) -> i32
  vector.print %28 : i32
  // LINE: 7

  // Overflow.
  %a = llvm.mlir.constant(dense<[100, -100, 3, -128]> : !bytes) : !bytes
  %b = llvm.mlir.constant(dense<[100, 100, 5, -1]> : !bytes) : !bytes
  %shifts = llvm.mlir.constant(dense<[1, 1, 7, 0]> : !bytes) : !bytes
  %29 = llvm.intr.ushl.sat(%a, %shifts) : (!bytes, !bytes) -> !bytes
  vector.print %29 : !bytes
  // LINE: ( -56, -1, -1, -128 )
  %sadd = "llvm.intr.sadd.with.overflow"(%a, %b) : (!bytes, !bytes) -> !checked
  %30 = llvm.extractvalue %sadd[0] : !checked
  vector.print %30 : !bytes
  // LINE: ( -56, 0, 8, 127 )
  %31 = llvm.extractvalue %sadd[1] : !checked
  vector.print %31 : vector<4xi1>
  // LINE: ( 1, 0, 0, 1 )
  %uadd = "llvm.intr.uadd.with.overflow"(%a, %b) : (!bytes, !bytes) -> !checked
  %32 = llvm.extractvalue %uadd[0] : !checked
  vector.print %32 : !bytes
  // LINE: ( -56, 0, 8, 127 )
  %33 = llvm.extractvalue %uadd[1] : !checked
  vector.print %33 : vector<4xi1>
  // LINE: ( 0, 1, 0, 1 )
  %ssub = "llvm.intr.ssub.with.overflow"(%a, %b) : (!bytes, !bytes) -> !checked
  %34 = llvm.extractvalue %ssub[0] : !checked
  vector.print %34 : !bytes
  // LINE: ( 0, 56, -2, -127 )
  %35 = llvm.extractvalue %ssub[1] : !checked
  vector.print %35 : vector<4xi1>
  // LINE: ( 0, 1, 0, 0 )
  %usub = "llvm.intr.usub.with.overflow"(%a, %b) : (!bytes, !bytes) -> !checked
  %36 = llvm.extractvalue %usub[0] : !checked
  vector.print %36 : !bytes
  // LINE: ( 0, 56, -2, -127 )
  %37 = llvm.extractvalue %usub[1] : !checked
  vector.print %37 : vector<4xi1>
  // LINE: ( 0, 0, 1, 1 )
  %umul = "llvm.intr.umul.with.overflow"(%a, %b) : (!bytes, !bytes) -> !checked
  %38 = llvm.extractvalue %umul[0] : !checked
  vector.print %38 : !bytes
  // LINE: ( 16, -16, 15, -128 )
  %39 = llvm.extractvalue %umul[1] : !checked
  vector.print %39 : vector<4xi1>
  // LINE: ( 1, 1, 0, 1 )
  llvm.return
}
