// The tensor ops of `flow`, with IREE's `check` ops stating their results.
// RUN: run %s -e values
// RUN: run %s -e views --input '0=3x2xi32=1 2 3 4 5 6' --expect 'ret0=2x2xi32=3 4 5 6' --expect ret1=i64=2
// RUN: run %s -e bounds --input 0=index=3
// EXIT: 1
// ERR: out-of-bounds
util.func public @values() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %seven = arith.constant 7 : i32
  %table = flow.tensor.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %dynamic = flow.tensor.dynamic_constant dense<[8, 9]> : tensor<2xi32> -> tensor<?xi32>
  %tied = flow.tensor.tie_shape %dynamic : tensor<?xi32>{%c2}
  %row = flow.tensor.reshape %tied : tensor<?xi32>{%c2} -> tensor<1x2xi32>
  %updated = flow.tensor.update %row, %table[%c1, %c0] : tensor<1x2xi32> -> %table as tensor<3x2xi32>
  %stored = flow.tensor.store %seven, %updated[%c2, %c1] : tensor<3x2xi32>
  check.expect_eq_const(%stored, dense<[[1, 2], [8, 9], [5, 7]]> : tensor<3x2xi32>) : tensor<3x2xi32>
  check.expect_eq_const(%table, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>) : tensor<3x2xi32>

  %clone = flow.tensor.clone %stored : tensor<3x2xi32>
  %moved = flow.tensor.transfer %clone : tensor<3x2xi32> to #hal.device.affinity<@device>
  %ready = flow.tensor.barrier %moved : tensor<3x2xi32> on #hal.device.affinity<@device>
  %element = flow.tensor.load %ready[%c1, %c1] : tensor<3x2xi32>
  %nines = flow.tensor.splat %element : tensor<?xi32>{%c2}
  %empty = flow.tensor.empty : tensor<?xi32>{%c2}
  %scratch = flow.tensor.alloca : tensor<2xi32>
  %a = flow.tensor.update %nines, %empty[%c0] : tensor<?xi32>{%c2} -> %empty as tensor<?xi32>{%c2}
  %b = flow.tensor.update %a, %scratch[%c0] : tensor<?xi32>{%c2} -> %scratch as tensor<2xi32>
  %narrow = util.numeric.optional_narrow %b : tensor<2xi32> as ui4 {min_value = 0 : ui4, max_value = 9 : ui4}
  check.expect_eq_const(%narrow, dense<9> : tensor<2xi32>) : tensor<2xi32>

  %least = util.range.min %c3, %c1, %c2 : index
  %most = util.range.max %c1, %c3, %c2 : index
  %spread = arith.subi %most, %least : index
  %is_two = arith.cmpi eq, %spread, %c2 : index
  check.expect_true(%is_two) : i1
  util.return
}

util.func public @views(%view: !hal.buffer_view) -> (!hal.buffer_view, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %rows = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
  %rank = hal.buffer_view.rank<%view : !hal.buffer_view> : index
  %in = hal.tensor.import %view "input0" : !hal.buffer_view -> tensor<?x2xui32> as tensor<?x2xi32>{%rows}
  %rest = arith.subi %rows, %c1 : index
  %tail = flow.tensor.slice %in[%c1, %c0 for %rest, %c2] : tensor<?x2xi32>{%rows} -> tensor<?x2xi32>{%rest}
  %buffer = hal.buffer_view.buffer<%view : !hal.buffer_view> : !hal.buffer
  %aliased = hal.tensor.alias %tail : tensor<?x2xi32>{%rest} to %buffer : !hal.buffer
  %out = hal.tensor.export %aliased "output0" : tensor<?x2xi32>{%rest} -> !hal.buffer_view
  util.return %out, %rank : !hal.buffer_view, index
}

util.func public @bounds(%start: index) -> tensor<2xi32> {
  %c2 = arith.constant 2 : index
  %all = flow.tensor.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %part = flow.tensor.slice %all[%start for %c2] : tensor<4xi32> -> tensor<2xi32>
  util.return %part : tensor<2xi32>
}
