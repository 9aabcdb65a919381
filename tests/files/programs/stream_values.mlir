// The `tensor` and `async` phases of `stream`, in which an update leaves its operand as it was.
// RUN: run %s -e tensors --input '0=2x2xi32=1 2 3 4' --expect 'ret0=3x2xi32=-3 -4 5 6 9 2' --expect 'ret1=2x2xi32=1 2 3 4'
// RUN: run %s -e bytes --expect 'ret0=6xi32=-1 -2 -8 -8 7 2' --expect 'ret1=2xi32=1 2'
// RUN: run %s -e narrow_pattern --expect 'ret0=2xi32=16843009 16843009'
// RUN: run %s -e short_range
// EXIT: 1
// ERR: a value from outside its binding
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xi32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xi32>>
!any = !stream.resource<*>
stream.executable private @kernels {
  stream.executable.export public @negate
  builtin.module {
    func.func @negate(%x: !stream.binding, %y: !stream.binding) {
      %c0 = arith.constant 0 : index
      %from = stream.binding.subspan %x[%c0] : !stream.binding -> !in
      %to = stream.binding.subspan %y[%c0] : !stream.binding -> !out
      %a = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0], sizes = [2], strides = [1] : !in -> tensor<2xi32>
      %zero = arith.constant dense<0> : tensor<2xi32>
      %negated = arith.subi %zero, %a : tensor<2xi32>
      iree_tensor_ext.dispatch.tensor.store %negated, %to, offsets = [0], sizes = [2], strides = [1] : tensor<2xi32> -> !out
      return
    }
  }
}

util.func public @tensors(%view: !hal.buffer_view) -> (!hal.buffer_view, !hal.buffer_view) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %nine = arith.constant 9 : i32
  %in = stream.tensor.import %view : !hal.buffer_view -> tensor<2x2xi32> in !any{%c16}
  %row = stream.tensor.slice %in[%c1, %c0 for %c1, %c2] : tensor<2x2xi32> in !any{%c16} -> tensor<1x2xi32> in !any{%c8}
  %flat = stream.tensor.clone %row : tensor<1x2xi32> in !any{%c8} -> tensor<2xi32> in !any{%c8}
  %negated = stream.tensor.dispatch @kernels::@negate(%flat) : (tensor<2xi32> in !any{%c8}) -> tensor<2xi32> in !any{%c8}
  %size = stream.tensor.sizeof tensor<?x2xi32>{%c3} : index
  %empty = stream.tensor.empty : tensor<?x2xi32>{%c3} in !any{%size}
  %a = stream.tensor.fill %nine, %empty[%c2, %c0 for %c1, %c2] : i32 -> tensor<?x2xi32>{%c3} in %empty as !any{%size}
  %b = stream.tensor.update %negated, %a[%c0, %c0] : tensor<1x2xi32> in !any{%c8} -> tensor<?x2xi32>{%c3} in %a as !any{%size}
  %middle = stream.tensor.constant : tensor<1x2xi32> in !any = dense<[[5, 6]]> : tensor<1x2xi32>
  %middle_size = stream.resource.size %middle : !any
  %c = stream.tensor.update %middle, %b[%c1, %c0] : tensor<1x2xi32> in !any{%middle_size} -> tensor<?x2xi32>{%c3} in %b as !any{%size}
  %two = stream.tensor.load %in[%c0, %c1] : tensor<2x2xi32> in !any{%c16} -> i32
  %twos = stream.tensor.splat %two : i32 -> tensor<2xi32> in !any{%c8}
  %again = stream.tensor.load %twos[%c1] : tensor<2xi32> in !any{%c8} -> i32
  %d = stream.tensor.store %again, %c[%c2, %c1] : i32 -> tensor<?x2xi32>{%c3} in %c as !any{%size}
  %unused = stream.tensor.store %nine, %in[%c0, %c0] : i32 -> tensor<2x2xi32> in %in as !any{%c16}
  %out = stream.tensor.export %d : tensor<?x2xi32>{%c3} in !any{%size} -> !hal.buffer_view
  %same = stream.tensor.export %in : tensor<2x2xi32> in !any{%c16} -> !hal.buffer_view
  util.return %out, %same : !hal.buffer_view, !hal.buffer_view
}

util.func public @bytes() -> (!hal.buffer_view, !hal.buffer_view) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c20 = arith.constant 20 : index
  %c24 = arith.constant 24 : index
  %seven = arith.constant 7 : i32
  %eight = arith.constant 8 : i32
  %pair = stream.async.constant : !any{%c8} = dense<[1, 2]> : tensor<2xi32>
  %both:2, %done = stream.async.execute with(%pair as %p: !any{%c8}) -> (!any{%c8}, !any{%c8}) {
    %eights = stream.async.splat %eight : i32 -> !any{%c8}
    %inner:2 = stream.async.concurrent with(%p as %x: !any{%c8}, %eights as %y: !any{%c8}) -> (!any{%c8}, !any{%c8}) {
      %a = stream.async.dispatch @kernels::@negate(%x[%c0 to %c8 for %c8]) : (!any{%c8}) -> !any{%c8}
      %b = stream.async.dispatch @kernels::@negate(%y[%c0 to %c8 for %c8]) : (!any{%c8}) -> !any{%c8}
      stream.yield %a, %b : !any{%c8}, !any{%c8}
    }
    stream.yield %inner#0, %inner#1 : !any{%c8}, !any{%c8}
  } => !stream.timepoint
  %ready:2 = stream.timepoint.await %done => %both#0, %both#1 : !any{%c8}, !any{%c8}
  %room = stream.async.alloca : !any{%c24}
  %a = stream.async.fill %seven, %room[%c16 to %c24 for %c8] : i32 -> %room as !any{%c24}
  %b = stream.async.update %ready#0, %a[%c0 to %c8] : !any{%c8} -> %a as !any{%c24}
  %c = stream.async.copy %ready#1[%c0 to %c8], %b[%c8 to %c16], %c8 : !any{%c8} -> %b as !any{%c24}
  %second = stream.async.slice %pair[%c4 to %c8] : !any{%c8} -> !any{%c4}
  %two = stream.async.load %second[%c0] : !any{%c4} -> i32
  %d = stream.async.store %two, %c[%c20] : i32 -> %c as !any{%c24}
  %unused = stream.async.store %seven, %pair[%c0] : i32 -> %pair as !any{%c8}
  %e = stream.async.clone %d : !any{%c24} -> !any{%c24}
  %f = stream.async.barrier %e : !any{%c24}
  %g = stream.async.transfer %f : !any{%c24} from(#hal.device.affinity<@a>) -> to(#hal.device.affinity<@b>) !any{%c24}
  %h, %reached = stream.timepoint.barrier %g : !any{%c24} => !stream.timepoint
  %i = stream.async.cast %h : !any{%c24} -> !stream.resource<external>{%c24}
  %out = stream.tensor.export %i : tensor<6xi32> in !stream.resource<external>{%c24} -> !hal.buffer_view
  %same = stream.tensor.export %pair : tensor<2xi32> in !any{%c8} -> !hal.buffer_view
  util.return %out, %same : !hal.buffer_view, !hal.buffer_view
}

util.func public @narrow_pattern() -> !hal.buffer_view {
  %c8 = arith.constant 8 : index
  %byte = arith.constant 1 : i8
  %ones = stream.tensor.splat %byte : i8 -> tensor<2xi32> in !any{%c8}
  %out = stream.tensor.export %ones : tensor<2xi32> in !any{%c8} -> !hal.buffer_view
  util.return %out : !hal.buffer_view
}

util.func public @short_range() -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %pair = stream.async.constant : !any{%c8} = dense<[1, 2]> : tensor<2xi32>
  %a = stream.async.dispatch @kernels::@negate(%pair[%c0 to %c4 for %c4]) : (!any{%c8}) -> !any{%c8}
  %out = stream.tensor.export %a : tensor<2xi32> in !any{%c8} -> !hal.buffer_view
  util.return %out : !hal.buffer_view
}
