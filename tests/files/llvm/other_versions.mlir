// Ops that only LLVM versions before or after 22 have, and thread-local storage on the host.
// RUN: run %s
!floats = vector<4xf32>

llvm.mlir.global internal thread_local @counter(41 : i32) : i32

llvm.func @main() {
  %0 = llvm.intr.experimental.stepvector : vector<3xi32>
  vector.print %0 : vector<3xi32>
  // LINE: ( 0, 1, 2 )
  %null = llvm.mlir.null : !llvm.ptr
  %1 = llvm.ptrtoint %null : !llvm.ptr to i64
  vector.print %1 : i64
  // LINE: 0

  // These pass over a NaN, and order the zeros.
  %x = llvm.mlir.constant(dense<[0x7FC00000, 1.0, -0.0, 2.0]> : !floats) : !floats
  %y = llvm.mlir.constant(dense<[3.0, 0x7FC00000, 0.0, -2.0]> : !floats) : !floats
  %2 = llvm.intr.maximumnum(%x, %y) : (!floats, !floats) -> !floats
  vector.print %2 : !floats
  // LINE: ( 3, 1, 0, 2 )
  %3 = llvm.intr.minimumnum(%x, %y) : (!floats, !floats) -> !floats
  vector.print %3 : !floats
  // LINE: ( 3, 1, -0, -2 )

  %global = llvm.mlir.addressof @counter : !llvm.ptr
  %own = "llvm.intr.threadlocal.address"(%global) : (!llvm.ptr) -> !llvm.ptr
  %4 = llvm.load %own : !llvm.ptr -> i32
  vector.print %4 : i32
  // LINE: 41

  %inner = llvm.getelementptr %own[3] : (!llvm.ptr) -> !llvm.ptr, i8
  %start = llvm.ptrtoaddr %own : !llvm.ptr to i64
  %end = llvm.ptrtoaddr %inner : !llvm.ptr to i64
  %5 = llvm.sub %end, %start : i64
  vector.print %5 : i64
  // LINE: 3
  llvm.return
}
