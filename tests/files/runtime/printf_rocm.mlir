// What MLIR 22's convert-gpu-to-rocdl makes of a gpu.printf.
// RUN: run %s --block 2 --input 0=f32=2.5 --input 1=i32=-3
// OUT: -3, 2.5 and thread 0
// OUT: -3, 2.5 and thread 1
module {
  gpu.module @kernels {
    llvm.mlir.global internal constant @printfFormat_0("%d, %.1f and thread %lld\0A\00") {addr_space = 0 : i32}
    llvm.func @__ockl_printf_append_string_n(i64, !llvm.ptr, i64, i32) -> i64
    llvm.func @__ockl_printf_append_args(i64, i32, i64, i64, i64, i64, i64, i64, i64, i32) -> i64
    llvm.func @__ockl_printf_begin(i64) -> i64
    llvm.func @greet(%arg0: f32, %arg1: i32) attributes {gpu.kernel, rocdl.kernel} {
      %0 = rocdl.workitem.id.x : i32
      %1 = llvm.sext %0 : i32 to i64
      %2 = llvm.mlir.constant(0 : i64) : i64
      %3 = llvm.call @__ockl_printf_begin(%2) : (i64) -> i64
      %4 = llvm.mlir.addressof @printfFormat_0 : !llvm.ptr
      %5 = llvm.getelementptr %4[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<26 x i8>
      %6 = llvm.mlir.constant(26 : i64) : i64
      %7 = llvm.mlir.constant(1 : i32) : i32
      %8 = llvm.mlir.constant(0 : i32) : i32
      %9 = llvm.call @__ockl_printf_append_string_n(%3, %5, %6, %8) : (i64, !llvm.ptr, i64, i32) -> i64
      %10 = llvm.mlir.constant(3 : i32) : i32
      %11 = llvm.zext %arg1 : i32 to i64
      %12 = llvm.fpext %arg0 : f32 to f64
      %13 = llvm.bitcast %12 : f64 to i64
      %14 = llvm.call @__ockl_printf_append_args(%9, %10, %11, %13, %1, %2, %2, %2, %2, %7) : (i64, i32, i64, i64, i64, i64, i64, i64, i64, i32) -> i64
      llvm.return
    }
  }
}
