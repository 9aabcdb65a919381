// Initial values come first, and then the initializers in order. A load keeps its value past a later store.
// RUN: run %s --expect 'ret0=2xi32=10 20' --expect 'ret1=2xi32=13 26' --expect ret2=i32=8 --expect 'ret3=3xi8=5 5 5'
module {
  util.global private @device = #hal.device.target<"hip", []> : !hal.device
  util.global private @step {inlining_policy = #util.inline.never} = dense<[1, 2]> : tensor<2xi32>
  util.global private @start = dense<0> : tensor<2xi32>
  util.global private mutable @total = #util.uninitialized : tensor<2xi32>
  util.global private mutable @count = 4 : i32
  util.global private @pattern = #util.byte_pattern<5> : tensor<3xi8>
  util.initializer {
    %start = arith.constant dense<[10, 20]> : tensor<2xi32>
    util.global.store %start, @start : tensor<2xi32>
    util.return
  }
  util.initializer attributes {note = "second"} {
    %start = util.global.load @start : tensor<2xi32>
    util.global.store %start, @total : tensor<2xi32>
    util.call @count_up() : () -> ()
    util.return
  }
  util.func private @count_up() {
    %one = arith.constant 1 : i32
    %count = util.global.load @count : i32
    %next = arith.addi %count, %one : i32
    util.global.store %next, @count : i32
    util.return
  }
  util.func public @main() -> (tensor<2xi32>, tensor<2xi32>, i32, tensor<3xi8>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %device = util.global.load immutable @device : !hal.device
    %before = util.global.load @total : tensor<2xi32>
    scf.for %i = %c0 to %c3 step %c1 {
      %total = util.global.load @total : tensor<2xi32>
      %step = util.global.load immutable @step : tensor<2xi32>
      %next = arith.addi %total, %step : tensor<2xi32>
      util.global.store %next, @total : tensor<2xi32>
      util.call @count_up() : () -> ()
    }
    %after = util.global.load @total : tensor<2xi32>
    %count = util.global.load @count : i32
    %pattern = util.global.load @pattern : tensor<3xi8>
    util.return %before, %after, %count, %pattern : tensor<2xi32>, tensor<2xi32>, i32, tensor<3xi8>
  }
}
