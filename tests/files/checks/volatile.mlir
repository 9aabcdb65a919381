// Two volatile accesses do not race, and a volatile load happens even if its value is unused.
// RUN: run %s -e both --block 4 --input 0=5xi32=0
// RUN: run %s -e both --block 4 --input 0=4xi32=0
// EXIT: 1
// ERR: error[out-of-bounds]
llvm.func @both(%m: !llvm.ptr) attributes {nvvm.kernel} {
  %t = nvvm.read.ptx.sreg.tid.x : i32
  %own = llvm.getelementptr %m[%t] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %next = llvm.getelementptr %own[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %unused = llvm.load volatile %next : !llvm.ptr -> i32
  llvm.store volatile %t, %own : i32, !llvm.ptr
  llvm.return
}

// RUN: run %s -e one --block 4 --input 0=5xi32=0
// EXIT: 1
// ERR: error[data-race]
llvm.func @one(%m: !llvm.ptr) attributes {nvvm.kernel} {
  %t = nvvm.read.ptx.sreg.tid.x : i32
  %own = llvm.getelementptr %m[%t] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %next = llvm.getelementptr %own[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %x = llvm.load volatile %next : !llvm.ptr -> i32
  %y = llvm.add %x, %t : i32
  llvm.store %y, %own : i32, !llvm.ptr
  llvm.return
}
