!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
flow.executable private @double {
  flow.executable.export public @double
  builtin.module {
    func.func @double(%x: !in, %y: !out) {
      %a = iree_tensor_ext.dispatch.tensor.load %x, offsets = [0], sizes = [4], strides = [1] : !in -> tensor<4xf32>
      %b = arith.addf %a, %a : tensor<4xf32>
      iree_tensor_ext.dispatch.tensor.store %b, %y, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !out
      return
    }
  }
}
flow.executable private @square {
  flow.executable.export public @square
  builtin.module {
    func.func @square(%x: !in, %y: !out) {
      %a = iree_tensor_ext.dispatch.tensor.load %x, offsets = [0], sizes = [4], strides = [1] : !in -> tensor<4xf32>
      %b = arith.mulf %a, %a : tensor<4xf32>
      iree_tensor_ext.dispatch.tensor.store %b, %y, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !out
      return
    }
  }
}
util.func public @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = flow.dispatch @double::@double(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = flow.dispatch @square::@square(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = flow.dispatch @double::@double(%1) : (tensor<4xf32>) -> tensor<4xf32>
  util.return %2 : tensor<4xf32>
}
