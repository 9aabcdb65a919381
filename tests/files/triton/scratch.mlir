// The module does not say that there are two scratch pointers, and a function that is not inlined takes both.
// RUN: run %s -e kernel --input 0=1xi32 --expect 0=1xi32=7
module attributes {ttg.global_scratch_memory_size = 0 : i32, "ttg.num-warps" = 1 : i32, ttg.shared = 0 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  llvm.func @kernel(%out: !llvm.ptr<1>, %scratch: !llvm.ptr<1>, %profile: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %own = llvm.getelementptr %scratch[0] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i8
    %value = llvm.call @seven(%own, %profile) : (!llvm.ptr<1>, !llvm.ptr<1>) -> i32
    llvm.store %value, %out : i32, !llvm.ptr<1>
    llvm.return
  }

  llvm.func internal @seven(%scratch: !llvm.ptr<1>, %profile: !llvm.ptr<1>) -> i32 {
    %seven = llvm.mlir.constant(7 : i32) : i32
    llvm.return %seven : i32
  }
}
