// Functions that others call are not offered.
// RUN: emit %s
// EXIT: 2
// ERR: several functions to run: first, left::twin, right::twin, spread, endless
// RUN: run %s -e frist
// EXIT: 2
// ERR: did you mean `first`?
// RUN: run %s -e first
// LINE: 1
func.func private @helper() -> i32 {
  %one = arith.constant 1 : i32
  return %one : i32
}
func.func @first() -> i32 {
  %function = func.constant @helper : () -> i32
  %x = func.call_indirect %function() : () -> i32
  return %x : i32
}

module @left {
  func.func @twin() {
    return
  }
}
// A call finds the nearest function of that name.
// RUN: run %s -e right::twin
// LINE: 2
module @right {
  func.func @helper() -> i32 {
    %two = arith.constant 2 : i32
    return %two : i32
  }
  func.func @twin() -> i32 {
    %x = call @helper() : () -> i32
    return %x : i32
  }
}

// No size of a launch is guessed.
// RUN: run %s -e spread --grid 2
// EXIT: 2
// ERR: --block
// RUN: run %s -e spread --block 2
// EXIT: 2
// ERR: --grid
// RUN: run %s -e spread --block 2 --grid 2 --expect "0=2x2xi64=0 1 0 1"
func.func @spread(%out: memref<2x2xindex>) {
  %row = gpu.block_id x
  %column = gpu.thread_id x
  memref.store %column, %out[%row, %column] : memref<2x2xindex>
  return
}

// RUN: run %s -e endless
// EXIT: 3
// ERR: `@endless` calls itself
func.func @endless() {
  call @endless() : () -> ()
  return
}
