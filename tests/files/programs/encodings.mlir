// A 3x3 matrix in tiles of 2x4, whose outer dimensions are swapped. The swizzle splits a tile into 2x2x2, and puts the
// low bit of the column first. Padding is zero.
// RUN: run %s -e tiled --expect 'ret0=16xi8=1 3 4 6 2 0 5 0 7 9 0 0 8 0 0 0' --expect 'ret1=3x3xi8=1 2 3 4 5 6 7 8 9'
// RUN: run %s -e padded --expect ret0=i64=15 --expect 'ret1=3x3xi8=1 2 3 4 5 6 7 8 9'
// RUN: run %s -e unresolved --expect 'ret0=2xi8=1 2'
#tiles = #iree_encoding.layout<[#iree_gpu.gpu_encoding_resolver<configuration = {encoding_info = {
  innerDimsPos = [0, 1], innerTileSizes = [2, 4], outerDimsPerm = [1, 0],
  swizzle = {expandShape = [[["CrossThread", 2 : i16]], [["CrossThread", 2 : i16], ["Internal", 2 : i16]]], permutation = [2, 0, 1]}}}>]>
#rows = #iree_encoding.layout<[#iree_encoding.padding<[0, 2]>]>
#operand = #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [i8, i8, i32]>
!any = !stream.resource<*>
!plain = tensor<3x3xi8>
!tiled = tensor<3x3xi8, #tiles>
stream.executable private @kernels {
  stream.executable.export public @encode
  stream.executable.export public @decode
  builtin.module {
    func.func @encode(%x: !stream.binding, %y: !stream.binding) {
      %c0 = arith.constant 0 : index
      %from = stream.binding.subspan %x[%c0] : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:!plain>
      %to = stream.binding.subspan %y[%c0] : !stream.binding -> !iree_tensor_ext.dispatch.tensor<writeonly:!tiled>
      %a = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:!plain> -> !plain
      %b = iree_encoding.set_encoding %a : !plain -> !tiled
      iree_tensor_ext.dispatch.tensor.store %b, %to, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : !tiled -> !iree_tensor_ext.dispatch.tensor<writeonly:!tiled>
      return
    }
    func.func @decode(%x: !stream.binding, %y: !stream.binding) {
      %c0 = arith.constant 0 : index
      %from = stream.binding.subspan %x[%c0] : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:!tiled>
      %to = stream.binding.subspan %y[%c0] : !stream.binding -> !iree_tensor_ext.dispatch.tensor<writeonly:!plain>
      %a = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:!tiled> -> !tiled
      %b = iree_encoding.unset_encoding %a : !tiled -> !plain
      iree_tensor_ext.dispatch.tensor.store %b, %to, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : !plain -> !iree_tensor_ext.dispatch.tensor<writeonly:!plain>
      return
    }
  }
}
util.func public @tiled() -> (!hal.buffer_view, !hal.buffer_view) {
  %c9 = arith.constant 9 : index
  %size = stream.tensor.sizeof !tiled : index
  %matrix = stream.tensor.constant : !plain in !any = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : !plain
  %encoded = stream.tensor.dispatch @kernels::@encode(%matrix) : (tensor<3x3xi8> in !any{%c9}) -> tensor<3x3xi8, #tiles> in !any{%size}
  %decoded = stream.tensor.dispatch @kernels::@decode(%encoded) : (tensor<3x3xi8, #tiles> in !any{%size}) -> tensor<3x3xi8> in !any{%c9}
  %bytes = stream.tensor.export %encoded : tensor<16xi8> in !any{%size} -> !hal.buffer_view
  %same = stream.tensor.export %decoded : !plain in !any{%c9} -> !hal.buffer_view
  util.return %bytes, %same : !hal.buffer_view, !hal.buffer_view
}
util.func public @padded() -> (index, !hal.buffer_view) {
  %c9 = arith.constant 9 : index
  %size = stream.tensor.sizeof tensor<3x3xi8, #rows> : index
  %matrix = stream.tensor.constant : !plain in !any = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : !plain
  %encoded = stream.tensor.encode %matrix : !plain in !any{%c9} -> tensor<3x3xi8, #rows> in !any{%size}
  %decoded = stream.tensor.encode %encoded : tensor<3x3xi8, #rows> in !any{%size} -> !plain in !any{%c9}
  %same = stream.tensor.export %decoded : !plain in !any{%c9} -> !hal.buffer_view
  util.return %size, %same : index, !hal.buffer_view
}
util.func public @unresolved() -> tensor<2xi8> {
  %pair = arith.constant dense<[1, 2]> : tensor<2xi8>
  %encoded = flow.tensor.encode %pair : tensor<2xi8> -> tensor<2xi8, #operand>
  %decoded = iree_encoding.unset_encoding %encoded : tensor<2xi8, #operand> -> tensor<2xi8>
  util.return %decoded : tensor<2xi8>
}
