// One dump has nothing to be compared with. The headline says that, and that the compile failed.
// RUN: bisect %s
// OUT: there was nothing to compare; checked only after Fine (line 6); the compile failed in Breaks (line 12)
// OUT: --mlir-print-ir-before-all

// -----// IR Dump After Fine (fine) //----- //
func.func @answer() -> i32 {
  %x = arith.constant 42 : i32
  return %x : i32
}

// -----// IR Dump After Breaks Failed (breaks) //----- //
func.func @answer() -> i32 {
  return %x : i32
}
