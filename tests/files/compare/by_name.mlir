// Kernels are paired by name, in whatever order and parts they stand.
// RUN: compare %S/inputs/several.mlir %s
// EXIT: 1
// OUT: @sum: 1 finding (mismatch): small integers: the outputs differ
// OUT: @product: clean: the outputs agree
// OUT: has no counterpart to `extra`
// OUT: 3 kernels: 1 clean, 1 with findings, 1 could not run
// RUN: compare %S/inputs/several.mlir %s -e product
// LINE: small integers: the outputs are equal
// A file of one kernel picks that one out of the other.
// RUN: compare %S/inputs/product.mlir %s
// LINE: small integers: the outputs are equal
// RUN: compare %s %S/inputs/product.mlir
// LINE: small integers: the outputs are equal
func.func @product(%x: i32, %y: i32) -> i32 {
  %z = arith.muli %x, %y : i32
  return %z : i32
}

// -----
func.func @extra(%x: i32, %y: i32) -> i32 {
  %z = arith.andi %x, %y : i32
  return %z : i32
}

func.func @sum(%x: i32, %y: i32) -> i32 {
  %z = arith.subi %x, %y : i32
  return %z : i32
}
