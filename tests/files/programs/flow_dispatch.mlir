// A dispatch in each of its forms. The program runs in preference to its kernel, which also runs by itself.
// RUN: run %s --input '0=3xi32=1 2 3' --expect 'ret0=3xi32=2 4 6' --expect 'ret1=3xi32=4 16 36' --expect 'ret2=3xi32=6 20 42'
// RUN: run %s -e add_into --input 0=index=2 --input '1=2xi32=1 2' --input '2=2xi32=10 20' --expect '2=2xi32=11 22'
// RUN: run %s -e add_into
// RUN: run %s --block 64
// EXIT: 2
// ERR: --grid and --block do not apply
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xi32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xi32>>
!both = !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xi32>>
flow.executable private @kernels {
  flow.executable.export public @add_into as("add")
  builtin.module {
    func.func @add_into(%n: index, %x: !in, %y: !both) {
      %xs = flow.dispatch.tie_shape %x : !in{%n}
      %ys = flow.dispatch.tie_shape %y : !both{%n}
      %a = iree_tensor_ext.dispatch.tensor.load %xs, offsets = [0], sizes = [%n], strides = [1] : !in{%n} -> tensor<?xi32>
      %b = iree_tensor_ext.dispatch.tensor.load %ys, offsets = [0], sizes = [%n], strides = [1] : !both{%n} -> tensor<?xi32>
      %sum = arith.addi %a, %b : tensor<?xi32>
      iree_tensor_ext.dispatch.tensor.store %sum, %ys, offsets = [0], sizes = [%n], strides = [1] : tensor<?xi32> -> !both{%n}
      return
    }
  }
}
util.func public @forward(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %doubled = flow.dispatch.region[%n] -> (tensor<?xi32>{%n}) {
    %sum = arith.addi %x, %x : tensor<?xi32>
    flow.return %sum : tensor<?xi32>
  } count(%size: index) -> (index, index, index) {
    flow.return %size, %size, %size : index, index, index
  }
  %squared = flow.dispatch.workgroups[%n](%doubled, %n) : (tensor<?xi32>{%n}, index) -> tensor<?xi32>{%n} =
      (%from: !in, %size: index, %to: !out) {
    %a = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0], sizes = [%size], strides = [1] : !in{%size} -> tensor<?xi32>
    %product = arith.muli %a, %a : tensor<?xi32>
    iree_tensor_ext.dispatch.tensor.store %product, %to, offsets = [0], sizes = [%size], strides = [1] : tensor<?xi32> -> !out{%size}
    flow.return
  }
  // The tied operand is still live, so it must not be updated in place.
  %total = flow.dispatch @kernels::@add[%n](%n, %doubled, %squared) : (index, tensor<?xi32>{%n}, tensor<?xi32>{%n}) -> %squared{%n}
  util.return %doubled, %squared, %total : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}
