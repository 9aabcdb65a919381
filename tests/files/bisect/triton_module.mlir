// Only the module says how many threads a lowered Triton kernel has.
// RUN: bisect %s --input 0=128xi32=0
// OUT: 2 of 2 distinct dumps ran

// -----// IR Dump Before Canonicalizer (canonicalize) ('builtin.module' operation) //----- //
module attributes {"ttg.num-warps" = 2 : i32, ttg.shared = 0 : i32, ttg.target = "hip:gfx942"} {
  llvm.func @number(%out: !llvm.ptr<1>, %scratch: !llvm.ptr<1>, %profile: !llvm.ptr<1>) {
    %thread = rocdl.workitem.id.x : i32
    %zero = llvm.mlir.constant(0 : i32) : i32
    %same = llvm.add %thread, %zero : i32
    %slot = llvm.getelementptr %out[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
    llvm.store %same, %slot : i32, !llvm.ptr<1>
    llvm.return
  }
}

// -----// IR Dump Before CSE (cse) ('builtin.module' operation) //----- //
module attributes {"ttg.num-warps" = 2 : i32, ttg.shared = 0 : i32, ttg.target = "hip:gfx942"} {
  llvm.func @number(%out: !llvm.ptr<1>, %scratch: !llvm.ptr<1>, %profile: !llvm.ptr<1>) {
    %thread = rocdl.workitem.id.x : i32
    %slot = llvm.getelementptr %out[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
    llvm.store %thread, %slot : i32, !llvm.ptr<1>
    llvm.return
  }
}
