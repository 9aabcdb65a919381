// RUN: run %s
// EXIT: 2
// OUT: 2 kernels: 1 clean
// ERR: parts.mlir:18:
// RUN: run %s --part 11
// LINE: 4.200000e+01
// RUN: run %s --part 17
// EXIT: 2
// ERR: parts.mlir:18:
func.func @main() -> f32 {
  %x = arith.constant 42.0 : f32
  return %x : f32
}

// -----

func.func @main() -> f32 {
  return %undefined : f32
}
