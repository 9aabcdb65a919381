// Two programs are compared whole. The mismatch names the first dispatch that differs, in a tensor or in a pool.
// RUN: compare %S/inputs/flow.mlir %S/inputs/stream.mlir
// RUN: compare %S/inputs/flow.mlir %s
// EXIT: 1
// ERR: the first dispatch that differs is number 2, square
// RUN: compare %s %S/inputs/flow.mlir
// EXIT: 1
// ERR: the first dispatch that differs is number 2, square
// RUN: compare %S/inputs/stream.mlir %s
// EXIT: 1
// ERR: the first dispatch that differs is number 2, square
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
stream.executable private @double {
  stream.executable.export public @double
  builtin.module {
    func.func @double(%from: !stream.binding, %to: !stream.binding, %source: index, %target: index) {
      %x = stream.binding.subspan %from[%source] : !stream.binding -> !in
      %y = stream.binding.subspan %to[%target] : !stream.binding -> !out
      %a = iree_tensor_ext.dispatch.tensor.load %x, offsets = [0], sizes = [4], strides = [1] : !in -> tensor<4xf32>
      %b = arith.addf %a, %a : tensor<4xf32>
      iree_tensor_ext.dispatch.tensor.store %b, %y, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !out
      return
    }
  }
}
stream.executable private @square {
  stream.executable.export public @square
  builtin.module {
    func.func @square(%from: !stream.binding, %to: !stream.binding, %source: index, %target: index) {
      %x = stream.binding.subspan %from[%source] : !stream.binding -> !in
      %y = stream.binding.subspan %to[%target] : !stream.binding -> !out
      %a = iree_tensor_ext.dispatch.tensor.load %x, offsets = [0], sizes = [4], strides = [1] : !in -> tensor<4xf32>
      %b = arith.addf %a, %a : tensor<4xf32>
      iree_tensor_ext.dispatch.tensor.store %b, %y, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !out
      return
    }
  }
}
util.func public @main(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %in = stream.tensor.import %view : !hal.buffer_view -> tensor<4xf32> in !stream.resource<external>{%c16}
  %scratch = stream.resource.alloc uninitialized : !stream.resource<transient>{%c128}
  %out = stream.resource.alloc uninitialized : !stream.resource<external>{%c16}
  %done = stream.cmd.execute with(%in as %x: !stream.resource<external>{%c16}, %scratch as %pool: !stream.resource<transient>{%c128},
                                  %out as %y: !stream.resource<external>{%c16}) {
    stream.cmd.dispatch @double::@double(%c0, %c64 : index, index) {
      ro %x[%c0 for %c16] : !stream.resource<external>{%c16},
      wo %pool[%c0 for %c128] : !stream.resource<transient>{%c128}
    }
    stream.cmd.dispatch @square::@square(%c64, %c0 : index, index) {
      ro %pool[%c0 for %c128] : !stream.resource<transient>{%c128},
      wo %pool[%c0 for %c128] : !stream.resource<transient>{%c128}
    }
    stream.cmd.dispatch @double::@double(%c0, %c0 : index, index) {
      ro %pool[%c0 for %c128] : !stream.resource<transient>{%c128},
      wo %y[%c0 for %c16] : !stream.resource<external>{%c16}
    }
  } => !stream.timepoint
  %ready = stream.timepoint.await %done => %out : !stream.resource<external>{%c16}
  %result = stream.tensor.export %ready : tensor<4xf32> in !stream.resource<external>{%c16} -> !hal.buffer_view
  util.return %result : !hal.buffer_view
}
