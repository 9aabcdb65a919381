// Every part and every entry runs, with a line for each and a total. A finding outranks a kernel that cannot run.
// RUN: run %s
// EXIT: 1
// OUT: several.mlir:1 @prints: clean: ran prints
// OUT: several.mlir:1 @strays: 1 finding (out-of-bounds)
// OUT: @exotic: cannot run
// OUT: 4 kernels: 2 clean, 1 with findings, 1 could not run
// ERR: error[out-of-bounds]
// RUN: run %s --checks none
// EXIT: 3
// OUT: the checks were off
// RUN: run %s -e prints
// LINE: 1
// OUT: clean
// LINE: 2
// OUT: 2 kernels: 2 clean
// RUN: run %s %S/parts.mlir -e prints
// OUT: 2 kernels: 2 clean
// RUN: run %s -e absent
// EXIT: 2
// ERR: there is no function `absent`
// RUN: run %s --save %t/case
// EXIT: 2
// ERR: need one kernel
func.func @prints() {
  %one = arith.constant 1 : i32
  vector.print %one : i32
  return
}

func.func @strays(%m: memref<1xindex>) {
  %c1 = arith.constant 1 : index
  memref.store %c1, %m[%c1] : memref<1xindex>
  return
}

// -----
func.func @exotic() {
  exotic.op
  return
}

// -----
func.func @prints() {
  %two = arith.constant 2 : i32
  vector.print %two : i32
  return
}
