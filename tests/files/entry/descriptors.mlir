// The wrapper shows which arguments are one memref, and a returned descriptor is an array.
// RUN: run %s --input '0=3xf32=1 2 3' --input 1=f32=10 --expect 'ret0=2xf32=20 3'
// RUN: run %s -e _mlir_ciface_tail --input '0=2xf32=1 2' --input 1=f32=4 --expect ret0=1xf32=8
!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
llvm.func @tail(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %factor: f32) -> !descriptor {
  %one = llvm.mlir.constant(1 : i64) : i64
  %second = llvm.getelementptr %aligned[1] : (!llvm.ptr) -> !llvm.ptr, f32
  %x = llvm.load %second : !llvm.ptr -> f32
  %y = llvm.fmul %x, %factor : f32
  llvm.store %y, %second : f32, !llvm.ptr
  %rest = llvm.sub %size, %one : i64
  %0 = llvm.mlir.poison : !descriptor
  %1 = llvm.insertvalue %allocated, %0[0] : !descriptor
  %2 = llvm.insertvalue %aligned, %1[1] : !descriptor
  %3 = llvm.insertvalue %one, %2[2] : !descriptor
  %4 = llvm.insertvalue %rest, %3[3, 0] : !descriptor
  %5 = llvm.insertvalue %stride, %4[4, 0] : !descriptor
  llvm.return %5 : !descriptor
}
llvm.func @_mlir_ciface_tail(%result: !llvm.ptr, %m: !llvm.ptr, %factor: f32) {
  %d = llvm.load %m : !llvm.ptr -> !descriptor
  %0 = llvm.extractvalue %d[0] : !descriptor
  %1 = llvm.extractvalue %d[1] : !descriptor
  %2 = llvm.extractvalue %d[2] : !descriptor
  %3 = llvm.extractvalue %d[3, 0] : !descriptor
  %4 = llvm.extractvalue %d[4, 0] : !descriptor
  %r = llvm.call @tail(%0, %1, %2, %3, %4, %factor) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, f32) -> !descriptor
  llvm.store %r, %result : !descriptor, !llvm.ptr
  llvm.return
}
