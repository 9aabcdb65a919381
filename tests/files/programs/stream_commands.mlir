// A program as `--compile-to=stream` leaves it. Its constants are joined, with i4 elements two to a byte.
// RUN: run %s --input '0=2xi32=3 4' --expect 'ret0=8xi32=-3 -4 -1 -2 33 9 5 0' --expect ret1=i32=-4
// RUN: run %s -e 'main$async' --input '0=2xi32=3 4' --expect 'ret0=8xi32=-3 -4 -1 -2 33 9 5 0'
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xi32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xi32>>
!external = !stream.resource<external>
!transient = !stream.resource<transient>
!constant = !stream.resource<constant>
!staging = !stream.resource<staging>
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

util.global private @weights : !constant
util.global private @uploaded = #stream.timepoint<immediate> : !stream.timepoint
util.initializer {
  %c0 = arith.constant 0 : index
  %start = arith.constant 0 : i64
  %now = stream.timepoint.immediate => !stream.timepoint
  %bytes = util.buffer.constant {alignment = 64 : index} : !util.buffer = #util.composite<12xi8, [
    dense<"0x0100000002000000"> : tensor<2xi32>,
    dense<[1, 2]> : tensor<2xi4>,
    dense<0> : vector<3xi8>,
  ]>
  %size = util.buffer.size %bytes : !util.buffer
  %did_map, %mapped = stream.resource.try_map %bytes[%c0] : !util.buffer -> i1, !constant{%size}
  cf.cond_br %did_map, ^upload, ^done(%now, %mapped : !stream.timepoint, !constant)
^upload:
  %room = stream.resource.alloc uninitialized : !constant{%size}
  %file = stream.file.constant %bytes[%c0 for %size] : !util.buffer{%size} -> !stream.file
  %read = stream.file.read await(%now) => %file[%start], %room[%c0], %size : !stream.file -> !constant{%size} => !stream.timepoint
  cf.br ^done(%read, %room : !stream.timepoint, !constant)
^done(%when: !stream.timepoint, %resource: !constant):
  %ready = stream.timepoint.await sync %when => %resource : !constant{%size}
  util.global.store %ready, @weights : !constant
  util.return
}

util.func public @main$async(%view: !hal.buffer_view, %wait: !hal.fence, %signal: !hal.fence) -> (!hal.buffer_view, i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c12 = arith.constant 12 : index
  %c16 = arith.constant 16 : index
  %c20 = arith.constant 20 : index
  %c24 = arith.constant 24 : index
  %c28 = arith.constant 28 : index
  %c32 = arith.constant 32 : index
  %nine = arith.constant 9 : i32
  %i32 = hal.element_type<i32> : i32
  %dense = hal.encoding_type<dense_row_major> : i32
  hal.buffer_view.assert<%view : !hal.buffer_view> message("input0") shape([%c2]) type(%i32) encoding(%dense)
  %in = stream.tensor.import %view : !hal.buffer_view -> tensor<2xi32> in !external{%c8}
  %weights = util.global.load immutable @weights : !constant
  %uploaded = util.global.load @uploaded : !stream.timepoint
  %five, %has_five = stream.resource.constants : !constant{%c4} = dense<5> : tensor<1xi32> => !stream.timepoint
  %zero = stream.resource.alloc : !external{%c4}
  %called = stream.timepoint.import %wait : (!hal.fence) => !stream.timepoint
  %layout:3 = stream.resource.pack slices({[0, 1] = %c8, [0, 1] = %c8}) : index
  %scratch, %has_scratch = stream.resource.alloca uninitialized await(%called) => !transient{%layout#0} => !stream.timepoint
  %out, %has_out = stream.resource.alloca uninitialized : !external{%c32} => !stream.timepoint
  %host = stream.resource.alloc uninitialized : !staging{%c8}
  stream.resource.store %nine, %host[%c0] : i32 -> !staging{%c8}
  %all = stream.timepoint.join max(%uploaded, %has_five, %has_scratch, %has_out) => !stream.timepoint
  %done = stream.cmd.execute once await(%all) => with(%in as %x: !external{%c8}, %weights as %w: !constant{%c12},
      %five as %f: !constant{%c4}, %zero as %z: !external{%c4}, %scratch as %t: !transient{%layout#0},
      %out as %y: !external{%c32}, %host as %h: !staging{%c8}) {
    stream.cmd.invalidate %h[%c0 for %c4] : !staging{%c8}
    stream.cmd.concurrent {
      stream.cmd.dispatch @kernels::@negate {
        ro %x[%c0 for %c8] : !external{%c8},
        wo %t[%layout#1 for %c8] : !transient{%layout#0}
      }
      stream.cmd.serial {
        stream.cmd.dispatch @kernels::@negate {
          ro %w[%c0 for %c8] : !constant{%c12},
          wo %t[%layout#2 for %c8] : !transient{%layout#0}
        }
        stream.cmd.copy %t[%layout#2], %y[%c8], %c8 : !transient{%layout#0} -> !external{%c32}
      }
      stream.cmd.copy %w[%c8], %y[%c16], %c4 : !constant{%c12} -> !external{%c32}
      stream.cmd.fill %nine, %y[%c24 for %c8] : i32 -> !external{%c32}
    }
    stream.cmd.copy %t[%layout#1], %y[%c0], %c8 : !transient{%layout#0} -> !external{%c32}
    stream.cmd.copy %h[%c0], %y[%c20], %c4 : !staging{%c8} -> !external{%c32}
    stream.cmd.copy %f[%c0], %y[%c24], %c4 : !constant{%c4} -> !external{%c32}
    stream.cmd.copy %z[%c0], %y[%c28], %c4 : !external{%c4} -> !external{%c32}
    stream.cmd.copy %y[%c4], %h[%c4], %c4 : !external{%c32} -> !staging{%c8}
    stream.cmd.flush %h[%c4 for %c4] : !staging{%c8}
    stream.cmd.discard %t[%c0 for %c8] : !transient{%layout#0}
  } => !stream.timepoint
  %freed = stream.resource.dealloca await(%done) => %scratch : !transient{%layout#0} => !stream.timepoint
  stream.timepoint.chain_external %freed => (%signal : !hal.fence)

  %forever = arith.constant -1 : i32
  %fence = stream.timepoint.export %done => (!hal.fence)
  %joined = hal.fence.join at([%fence, %wait]) flags("None") -> !hal.fence
  %status = hal.fence.await until([%joined]) timeout_millis(%forever) flags("None") : i32
  %part = stream.resource.subview %host[%c4] : !staging{%c8} -> !staging{%c4}
  %second = stream.resource.load %part[%c0] : !staging{%c4} -> i32
  %result = stream.tensor.export %out : tensor<8xi32> in !external{%c32} -> !hal.buffer_view
  util.return %result, %second : !hal.buffer_view, i32
}

util.func public @main(%view: !hal.buffer_view) -> (!hal.buffer_view, i32) {
  %c0 = arith.constant 0 : index
  %forever = arith.constant -1 : i32
  %none = util.null : !hal.fence
  %device = hal.devices.get %c0 : !hal.device
  %fence = hal.fence.create device(%device : !hal.device) flags("None") : !hal.fence
  %results:2 = util.call @main$async(%view, %none, %fence) : (!hal.buffer_view, !hal.fence, !hal.fence) -> (!hal.buffer_view, i32)
  %status = hal.fence.await until([%fence]) timeout_millis(%forever) flags("None") : i32
  util.return %results#0, %results#1 : !hal.buffer_view, i32
}
