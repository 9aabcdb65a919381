// Atomics of 64 threads on one word each, among them those that are no single instruction.
// RUN: run %s --block 64 --input 0=6xi32=0 --expect "0=6xi32=2016 63 4 6 1 1"
llvm.func @count(%words: !llvm.ptr<1>) attributes {gpu.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %nine = llvm.mlir.constant(9 : i32) : i32
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %0 = llvm.atomicrmw add %words, %thread monotonic : !llvm.ptr<1>, i32
  %largest = llvm.getelementptr %words[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
  %1 = llvm.atomicrmw volatile umax %largest, %thread syncscope("agent") acq_rel {alignment = 4 : i64} : !llvm.ptr<1>, i32
  %up = llvm.getelementptr %words[2] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
  %2 = llvm.atomicrmw uinc_wrap %up, %nine syncscope("workgroup-one-as") monotonic : !llvm.ptr<1>, i32
  %down = llvm.getelementptr %words[3] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
  %3 = llvm.atomicrmw udec_wrap %down, %nine monotonic : !llvm.ptr<1>, i32
  %lock = llvm.getelementptr %words[4] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
  %tried = llvm.cmpxchg weak %lock, %zero, %one syncscope("agent") acq_rel monotonic : !llvm.ptr<1>, i32
  %won = llvm.extractvalue %tried[1] : !llvm.struct<(i32, i1)>
  %wins = llvm.zext %won : i1 to i32
  %winners = llvm.getelementptr %words[5] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
  %4 = llvm.atomicrmw add %winners, %wins seq_cst : !llvm.ptr<1>, i32
  llvm.return
}
