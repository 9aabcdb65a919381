// What MLIR 22's gpu-to-llvm makes of a host program that fills a buffer with 5, adds each thread's id, and prints it.
// RUN: run %s
// OUT: rank = 1 offset = 0 sizes = [3] strides = [1] data =
// OUT: [5,  6,  7]
module attributes {gpu.container_module} {
  gpu.module @kernels {
    llvm.func @number(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64) attributes {gpu.kernel, nvvm.kernel} {
      %0 = nvvm.read.ptx.sreg.tid.x : i32
      %1 = llvm.sext %0 : i32 to i64
      %2 = llvm.getelementptr inbounds|nuw %arg1[%1] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      %3 = llvm.load %2 : !llvm.ptr -> i32
      %4 = llvm.trunc %1 : i64 to i32
      %5 = llvm.add %3, %4 : i32
      %6 = llvm.getelementptr inbounds|nuw %arg1[%1] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      llvm.store %5, %6 : i32, !llvm.ptr
      llvm.return
    }
  }
  llvm.func @main() {
    %0 = llvm.mlir.constant(0 : i8) : i8
    %1 = llvm.mlir.zero : !llvm.ptr
    %2 = llvm.mlir.constant(0 : index) : i64
    %3 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
    %4 = llvm.mlir.constant(1 : index) : i64
    %5 = llvm.mlir.constant(3 : index) : i64
    %6 = llvm.mlir.constant(5 : i32) : i32
    %7 = llvm.alloca %5 x i32 : (i64) -> !llvm.ptr
    %8 = llvm.insertvalue %7, %3[0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
    %9 = llvm.insertvalue %7, %8[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
    %10 = llvm.insertvalue %2, %9[2] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
    %11 = llvm.insertvalue %5, %10[3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
    %12 = llvm.insertvalue %4, %11[4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> 
    %13 = llvm.call @mgpuStreamCreate() : () -> !llvm.ptr
    %14 = llvm.getelementptr %1[3] : (!llvm.ptr) -> !llvm.ptr, i32
    %15 = llvm.ptrtoint %14 : !llvm.ptr to i64
    %16 = llvm.call @mgpuMemAlloc(%15, %13, %0) : (i64, !llvm.ptr, i8) -> !llvm.ptr
    llvm.call @mgpuMemset32(%16, %6, %5, %13) : (!llvm.ptr, i32, i64, !llvm.ptr) -> ()
    gpu.launch_func <%13 : !llvm.ptr> @kernels::@number blocks in (%4, %4, %4) threads in (%5, %4, %4) : i64 args(%16 : !llvm.ptr, %16 : !llvm.ptr, %2 : i64, %5 : i64, %4 : i64)
    %17 = llvm.getelementptr %1[3] : (!llvm.ptr) -> !llvm.ptr, i32
    %18 = llvm.ptrtoint %17 : !llvm.ptr to i64
    llvm.call @mgpuMemcpy(%7, %16, %18, %13) : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr) -> ()
    llvm.call @mgpuMemFree(%16, %13) : (!llvm.ptr, !llvm.ptr) -> ()
    llvm.call @mgpuStreamSynchronize(%13) : (!llvm.ptr) -> ()
    llvm.call @mgpuStreamDestroy(%13) : (!llvm.ptr) -> ()
    %19 = llvm.alloca %4 x !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> : (i64) -> !llvm.ptr
    llvm.store %12, %19 : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>, !llvm.ptr
    llvm.call @printMemrefI32(%4, %19) : (i64, !llvm.ptr) -> ()
    llvm.return
  }
  llvm.func @printMemrefI32(i64, !llvm.ptr) attributes {sym_visibility = "private"}
  llvm.func @mgpuStreamCreate() -> !llvm.ptr
  llvm.func @mgpuMemAlloc(i64, !llvm.ptr, i8) -> !llvm.ptr
  llvm.func @mgpuMemset32(!llvm.ptr, i32, i64, !llvm.ptr)
  llvm.func @mgpuMemcpy(!llvm.ptr, !llvm.ptr, i64, !llvm.ptr)
  llvm.func @mgpuMemFree(!llvm.ptr, !llvm.ptr)
  llvm.func @mgpuStreamSynchronize(!llvm.ptr)
  llvm.func @mgpuStreamDestroy(!llvm.ptr)
}
