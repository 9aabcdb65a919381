// A property that warpcheck does not know may change what its op means.
// RUN: run %s -e generic
// EXIT: 3
// ERR: warpcheck does not know the property `saturates` of `arith.addi`
func.func @generic(%x: i32) -> i32 {
  %y = "arith.addi"(%x, %x) <{saturates}> : (i32, i32) -> i32
  return %y : i32
}

// Another op has this one.
// RUN: run %s -e keyword
// EXIT: 3
// ERR: the property `exact` of `arith.muli`
func.func @keyword(%x: i32) -> i32 {
  %y = arith.muli %x, %x exact : i32
  return %y : i32
}

// A hint changes nothing, and nor does an attribute that any pass may discard.
// RUN: run %s -e hinted --input 0=i32=7 --expect ret0=i32=7
func.func @hinted(%m: memref<i32>) -> i32 {
  %x = "memref.load"(%m) <{nontemporal = true}> {some.tag, note = "kept"} : (memref<i32>) -> i32
  return %x : i32
}

// RUN: run %s -e of_iree
// EXIT: 3
// ERR: the property `wraps` of `util.optimization_barrier`
func.func @of_iree(%x: i32) -> i32 {
  %y = "util.optimization_barrier"(%x) <{wraps}> : (i32) -> i32
  return %y : i32
}
