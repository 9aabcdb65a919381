// What MLIR 22's convert-gpu-to-nvvm makes of a gpu.printf.
// RUN: run %s --block 2 --input 0=f32=2.5 --input 1=i32=-3
// OUT: -3, 2.5 and thread 0
// OUT: -3, 2.5 and thread 1
module {
  gpu.module @kernels {
    llvm.mlir.global internal constant @printfFormat_0("%d, %.1f and thread %lld\0A\00") {addr_space = 0 : i32}
    llvm.func @vprintf(!llvm.ptr, !llvm.ptr) -> i32
    llvm.func @greet(%arg0: f32, %arg1: i32) attributes {gpu.kernel, nvvm.kernel} {
      %0 = nvvm.read.ptx.sreg.tid.x : i32
      %1 = llvm.sext %0 : i32 to i64
      %2 = llvm.mlir.addressof @printfFormat_0 : !llvm.ptr
      %3 = llvm.getelementptr %2[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<26 x i8>
      %4 = llvm.fpext %arg0 : f32 to f64
      %5 = llvm.mlir.constant(1 : index) : i64
      %6 = llvm.alloca %5 x !llvm.struct<(i32, f64, i64)> : (i64) -> !llvm.ptr
      %7 = llvm.getelementptr %6[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f64, i64)>
      llvm.store %arg1, %7 : i32, !llvm.ptr
      %8 = llvm.getelementptr %6[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f64, i64)>
      llvm.store %4, %8 : f64, !llvm.ptr
      %9 = llvm.getelementptr %6[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f64, i64)>
      llvm.store %1, %9 : i64, !llvm.ptr
      %10 = llvm.call @vprintf(%3, %6) : (!llvm.ptr, !llvm.ptr) -> i32
      llvm.return
    }
  }
}
