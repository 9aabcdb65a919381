llvm.func @copy(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64) {
  %x = llvm.load %aligned : !llvm.ptr -> f32
  %next = llvm.getelementptr %aligned[%stride] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %x, %next : f32, !llvm.ptr
  llvm.return
}
