// A constant that has passed through `util.optimization_barrier` may be written, and the one beside it may not.
// RUN: run %s --input 0=i32=4
// RUN: run %s --input 0=i32=0
// EXIT: 1
// ERR: which is read-only
// RUN: run %s --input 0=i32=8
// EXIT: 1
// ERR: which is read-only
!constant = !stream.resource<constant>
util.global private @constants : !constant
util.initializer {
  %c12 = arith.constant 12 : index
  %pool = stream.resource.alloc : !constant{%c12}
  util.global.store %pool, @constants : !constant
  util.return
}
util.func public @main(%at: i32) {
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %offset = arith.index_cast %at : i32 to index
  %pool = util.global.load @constants : !constant
  %middle = stream.resource.subview %pool[%c4] : !constant{%c12} -> !constant{%c4}
  %hidden = util.optimization_barrier %middle : !constant
  %done = stream.cmd.execute with(%pool as %all: !constant{%c12}) {
    stream.cmd.fill %at, %all[%offset for %c4] : i32 -> !constant{%c12}
  } => !stream.timepoint
  util.return
}
