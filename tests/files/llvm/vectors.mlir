// Ops that rearrange vectors, and masked accesses. The values are those of the same code compiled by Clang.
// RUN: run %s
!ints = vector<4xi32>
!mask = vector<4xi1>
!halves = !llvm.struct<(vector<4xi32>, vector<4xi32>)>

llvm.func @main() {
  %x = llvm.mlir.constant(dense<[10, 11, 12, 13]> : !ints) : !ints
  %y = llvm.mlir.constant(dense<[20, 21, 22, 23]> : !ints) : !ints
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c3 = llvm.mlir.constant(3 : i32) : i32
  %0 = llvm.insertelement %c3, %x[%c1 : i32] : !ints
  vector.print %0 : !ints
  // LINE: ( 10, 3, 12, 13 )
  %1 = llvm.shufflevector %x, %y [7, 0, 4] : !ints
  vector.print %1 : vector<3xi32>
  // LINE: ( 23, 10, 20 )
  %interleaved = "llvm.intr.vector.interleave2"(%x, %y) : (!ints, !ints) -> vector<8xi32>
  vector.print %interleaved : vector<8xi32>
  // LINE: ( 10, 20, 11, 21, 12, 22, 13, 23 )
  %halves = "llvm.intr.vector.deinterleave2"(%interleaved) : (vector<8xi32>) -> !halves
  %2 = llvm.extractvalue %halves[0] : !halves
  vector.print %2 : !ints
  // LINE: ( 10, 11, 12, 13 )
  %3 = llvm.extractvalue %halves[1] : !halves
  vector.print %3 : !ints
  // LINE: ( 20, 21, 22, 23 )
  %steps = llvm.intr.stepvector : !ints
  vector.print %steps : !ints
  // LINE: ( 0, 1, 2, 3 )
  %4 = llvm.intr.get.active.lane.mask %c1, %c3 : i32, i32 to !mask
  vector.print %4 : !mask
  // LINE: ( 1, 1, 0, 0 )
  %undefined = llvm.mlir.undef : !ints
  %first = llvm.insertelement %c3, %undefined[%c1 : i32] : !ints
  %5 = llvm.shufflevector %first, %undefined [1, 1, 1, 1] : !ints
  vector.print %5 : !ints
  // LINE: ( 3, 3, 3, 3 )

  // Matrices are in column-major order.
  %matrix = llvm.mlir.constant(dense<[1, 2, 3, 4, 5, 6]> : vector<6xi32>) : vector<6xi32>
  %6 = llvm.intr.matrix.transpose %matrix {rows = 2 : i32, columns = 3 : i32} : vector<6xi32> into vector<6xi32>
  vector.print %6 : vector<6xi32>
  // LINE: ( 1, 3, 5, 2, 4, 6 )
  %product = llvm.intr.matrix.multiply %matrix, %x {lhs_rows = 3 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32}
    : (vector<6xi32>, !ints) -> vector<6xi32>
  vector.print %product : vector<6xi32>
  // LINE: ( 54, 75, 96, 64, 89, 114 )

  // Masked accesses.
  %mask = llvm.mlir.constant(dense<[false, true, false, true]> : !mask) : !mask
  %memory = llvm.alloca %c1 x !ints : (i32) -> !llvm.ptr
  llvm.store %x, %memory : !ints, !llvm.ptr
  %7 = llvm.intr.masked.load %memory, %mask, %y {alignment = 4 : i32} : (!llvm.ptr, !mask, !ints) -> !ints
  vector.print %7 : !ints
  // LINE: ( 20, 11, 22, 13 )
  %8 = "llvm.intr.masked.expandload"(%memory, %mask, %y) : (!llvm.ptr, !mask, !ints) -> !ints
  vector.print %8 : !ints
  // LINE: ( 20, 10, 22, 11 )
  "llvm.intr.masked.compressstore"(%y, %memory, %mask) : (!ints, !llvm.ptr, !mask) -> ()
  %9 = llvm.load %memory : !llvm.ptr -> !ints
  vector.print %9 : !ints
  // LINE: ( 21, 23, 12, 13 )
  %reversed = llvm.shufflevector %steps, %steps [3, 2, 1, 0] : !ints
  %pointers = llvm.getelementptr %memory[%reversed] : (!llvm.ptr, !ints) -> vector<4x!llvm.ptr>, i32
  llvm.intr.masked.scatter %x, %pointers, %mask {alignment = 4 : i32} : !ints, !mask into vector<4x!llvm.ptr>
  %10 = llvm.load %memory : !llvm.ptr -> !ints
  vector.print %10 : !ints
  // LINE: ( 13, 23, 11, 13 )
  %11 = "llvm.intr.vp.reduce.add"(%c1, %10, %mask, %c3) : (i32, !ints, !mask, i32) -> i32
  vector.print %11 : i32
  // LINE: 24
  llvm.return
}
