// A function that would run before `main` is not passed over.
// RUN: run %s
// EXIT: 3
// ERR: llvm.mlir.global_ctors
llvm.mlir.global_ctors ctors = [@first], priorities = [0 : i32], data = [#llvm.zero]
llvm.func @first() {
  llvm.return
}
llvm.func @main() {
  llvm.return
}
