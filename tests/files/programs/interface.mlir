// An argument's type comes from its import, however deep in calls, or else from the reflection data.
// RUN: run %s --input '0=2xf32=1 2' --input '1=3xi8=1 2 3' --expect 'ret0=2xf32=2 4'
// RUN: run %s --input '0=2xf32=1 2' --input '1=2xi8=1 2'
// EXIT: 2
// RUN: run %s
util.func private @twice(%view: !hal.buffer_view, %wait: !hal.fence, %signal: !hal.fence) -> !hal.buffer_view {
  %x = hal.tensor.import wait(%wait) => %view : !hal.buffer_view -> tensor<2xf32>
  %y = arith.addf %x, %x : tensor<2xf32>
  %ready = hal.tensor.barrier join(%y : tensor<2xf32>) => %signal : !hal.fence
  %result = hal.tensor.export %ready : tensor<2xf32> -> !hal.buffer_view
  util.return %result : !hal.buffer_view
}
util.func public @main(%x: !hal.buffer_view, %unused: !hal.buffer_view) -> !hal.buffer_view attributes {iree.reflection = {
    iree.abi.declaration = "sync func @main(%input0: tensor<2xf32>, %input1: tensor<3xi8>) -> (%output0: tensor<2xf32>)"}} {
  %forever = arith.constant -1 : i32
  %none = util.null : !hal.fence
  %device = hal.device.resolve : !hal.device
  %fence = hal.fence.create device(%device : !hal.device) flags("None") : !hal.fence
  %result = util.call @twice(%x, %none, %fence) : (!hal.buffer_view, !hal.fence, !hal.fence) -> !hal.buffer_view
  %status = hal.fence.await until([%fence]) timeout_millis(%forever) : i32
  util.return %result : !hal.buffer_view
}
