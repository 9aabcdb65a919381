// The name of a function picks the part that defines it.
// RUN: run %s -e second --input 0=i32=2
// OUT: ret0: i32=2
// RUN: run %s
// OUT: @second: clean
// OUT: 2 kernels: 2 clean
func.func @first() {
  return
}

// -----

func.func @second(%x: i32) -> i32 {
  return %x : i32
}
