func.func @main() {
  %x = arith.constant 1 : i32
  vector.print %x : i32
  return
}

// -----
func.func @main() {
  %x = arith.constant 2 : i32
  vector.print %x : i32
  return
}
