// Each pair has its own findings, even if an earlier pair of the same name has one that looks alike.
// RUN: compare %S/inputs/two_mains.mlir %s
// EXIT: 1
// OUT: 2 kernels: 0 clean, 2 with findings, 0 could not run
func.func @main() {
  %x = arith.constant 10 : i32
  vector.print %x : i32
  return
}

// -----
func.func @main() {
  %x = arith.constant 20 : i32
  vector.print %x : i32
  return
}
