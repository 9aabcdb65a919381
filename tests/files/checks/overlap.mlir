// A copy's two ranges must be the same or apart.

// RUN: run %s -e bytes --input 0=8xi8=1 --input 1=i32=0
// RUN: run %s -e bytes --input 0=8xi8=1 --input 1=i32=4
// RUN: run %s -e bytes --input 0=8xi8=1 --input 1=i32=3
// EXIT: 1
// ERR: error[undefined-behavior]: a copy of 4 bytes overlaps its source, which is 3 bytes away
llvm.func @bytes(%to: !llvm.ptr, %i: i32) {
  %from = llvm.getelementptr %to[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  "llvm.intr.memcpy.inline"(%to, %from) <{isVolatile = false, len = 4 : i32}> : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// RUN: run %s -e views --input 0=8xf32=1 --input 1=i64=4
// RUN: run %s -e views --input 0=8xf32=1 --input 1=i64=1
// EXIT: 1
// ERR: a copy of 16 bytes overlaps its source, which is 4 bytes away
func.func @views(%m: memref<8xf32>, %i: index) {
  %from = memref.subview %m[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  %to = memref.subview %m[%i] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  memref.copy %from, %to : memref<4xf32, strided<[1]>> to memref<4xf32, strided<[1], offset: ?>>
  return
}
