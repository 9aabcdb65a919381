// Globals, the layout of structs, pointers in memory, and masked and bit-packed accesses.
// RUN: run %s
// LINE: 34
// LINE: 5
// LINE: ( 5, 7 )
// LINE: 1
// LINE: ( 1, 6, -6, 7 )
// LINE: 77
// LINE: ( 13, -1, 2 )
// LINE: ( 13, 2, 2, 5, 7 )
!record = !llvm.struct<(i8, i32, array<3 x i16>, ptr)>
llvm.mlir.global internal constant @primes(dense<[2, 3, 5, 7, 11, 13]> : tensor<6xi32>) : !llvm.array<6 x i32>
llvm.mlir.global internal constant @text("az")
llvm.mlir.global internal @pair() : !llvm.struct<(i8, i32)> {
  %0 = llvm.mlir.zero : !llvm.struct<(i8, i32)>
  %1 = llvm.mlir.constant(77 : i32) : i32
  %2 = llvm.insertvalue %1, %0[1] : !llvm.struct<(i8, i32)>
  llvm.return %2 : !llvm.struct<(i8, i32)>
}
llvm.func @main() {
  %one = llvm.mlir.constant(1 : index) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %field = llvm.getelementptr %null[%one, 2, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !record
  %offset = llvm.ptrtoint %field : !llvm.ptr to i64
  vector.print %offset : i64
  %packed = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<packed (i8, i32)>
  %size = llvm.ptrtoint %packed : !llvm.ptr to i64
  vector.print %size : i64

  %primes = llvm.mlir.addressof @primes : !llvm.ptr
  %third = llvm.getelementptr inbounds|nuw %primes[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<6 x i32>
  %record = llvm.alloca %one x !record : (i64) -> !llvm.ptr
  %zeros = llvm.mlir.zero : !record
  %filled = llvm.insertvalue %third, %zeros[3] : !record
  llvm.store %filled, %record : !record, !llvm.ptr
  %again = llvm.load %record : !llvm.ptr -> !record
  %pointer = llvm.extractvalue %again[3] : !record
  %two = llvm.load %pointer {alignment = 4 : i64} : !llvm.ptr -> vector<2xi32>
  vector.print %two : vector<2xi32>
  %later = llvm.icmp "ugt" %pointer, %primes : !llvm.ptr
  vector.print %later : i1

  %text = llvm.mlir.addressof @text : !llvm.ptr
  %nibbles = llvm.load %text {alignment = 1 : i64} : !llvm.ptr -> vector<4xi4>
  vector.print %nibbles : vector<4xi4>
  %pair = llvm.mlir.addressof @pair : !llvm.ptr
  %words = llvm.load %pair {alignment = 4 : i64} : !llvm.ptr -> vector<2xi32>
  %second = llvm.extractelement %words[%one : i64] : vector<2xi32>
  vector.print %second : i32

  %mask = llvm.mlir.constant(dense<[true, false, true]> : vector<3xi1>) : vector<3xi1>
  %other = llvm.mlir.constant(dense<-1> : vector<3xi32>) : vector<3xi32>
  %indices = llvm.mlir.constant(dense<[3, 99, -2]> : vector<3xi32>) : vector<3xi32>
  %pointers = llvm.getelementptr %third[%indices] : (!llvm.ptr, vector<3xi32>) -> vector<3x!llvm.ptr>, i32
  %gathered = llvm.intr.masked.gather %pointers, %mask, %other {alignment = 4 : i32}
    : (vector<3x!llvm.ptr>, vector<3xi1>, vector<3xi32>) -> vector<3xi32>
  vector.print %gathered : vector<3xi32>
  %bytes = llvm.mlir.constant(16 : i64) : i64
  "llvm.intr.memcpy"(%record, %primes, %bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %next = llvm.getelementptr %record[1] : (!llvm.ptr) -> !llvm.ptr, i32
  "llvm.intr.memmove"(%next, %record, %bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.intr.masked.store %gathered, %record, %mask {alignment = 4 : i32} : vector<3xi32>, vector<3xi1> into !llvm.ptr
  %five = llvm.load %record {alignment = 4 : i64} : !llvm.ptr -> vector<5xi32>
  vector.print %five : vector<5xi32>
  llvm.return
}
