// Each of the rules of `stream`, broken once.
// RUN: run %s -e ordered_by_the_host
// RUN: run %s -e concurrent_commands
// EXIT: 1
// ERR: data-race
// ERR: stream.cmd.fill
// ERR: stream.cmd.dispatch
// RUN: run %s -e unordered_executes
// EXIT: 1
// ERR: data-race
// ERR: stream.cmd.dispatch
// RUN: run %s -e use_before_allocation
// EXIT: 1
// ERR: data-race
// ERR: the lifetime of %t
// RUN: run %s -e early_deallocation
// EXIT: 1
// ERR: data-race
// ERR: stream.resource.dealloca
// RUN: run %s -e use_after_deallocation
// EXIT: 1
// ERR: `%r` is used after it was deallocated
// RUN: run %s -e unwritten_transient
// EXIT: 1
// ERR: uninitialized
// ERR: in this dispatch of `@negate`
// RUN: run %s -e fill_outside
// EXIT: 1
// ERR: 16 bytes at offset 8 do not lie inside `%r`, which has 16
// RUN: run %s -e short_input
// EXIT: 1
// ERR: a value from outside its binding
// ERR: stream.cmd.dispatch
// ERR: in this dispatch of `@negate`
// RUN: run %s -e short_output
// EXIT: 1
// ERR: 4 bytes at offset 4 of binding 1, to which the dispatch gives 4
// RUN: run %s -e read_only_binding
// EXIT: 1
// ERR: this writes binding 1, which the dispatch passes as read-only
// RUN: run %s -e written_constant
// EXIT: 1
// ERR: which is read-only
// RUN: run %s -e unsignalled_fence
// EXIT: 1
// ERR: a fence that nothing has signalled
// RUN: run %s -e unfinished_result
// EXIT: 1
// ERR: data-race
// ERR: stream.cmd.fill
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xi32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xi32>>
!transient = !stream.resource<transient>
!constant = !stream.resource<constant>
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

util.global private @constant : !constant
util.initializer {
  %c4 = arith.constant 4 : index
  %zeros = stream.resource.alloc : !constant{%c4}
  util.global.store %zeros, @constant : !constant
  util.return
}

util.func public @ordered_by_the_host() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
  } => !stream.timepoint
  %ready = stream.timepoint.await %a => %t : !transient{%c16}
  %b = stream.cmd.execute with(%t as %r: !transient{%c16}) {
    stream.cmd.dispatch @kernels::@negate {ro %r[%c0 for %c8] : !transient{%c16}, wo %r[%c8 for %c8] : !transient{%c16}}
  } => !stream.timepoint
  util.return
}

util.func public @concurrent_commands() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
    stream.cmd.concurrent {
      stream.cmd.fill %one, %r[%c0 for %c8] : i32 -> !transient{%c16}
      stream.cmd.dispatch @kernels::@negate {ro %r[%c0 for %c8] : !transient{%c16}, wo %r[%c8 for %c8] : !transient{%c16}}
    }
  } => !stream.timepoint
  util.return
}

util.func public @unordered_executes() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
  } => !stream.timepoint
  %b = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.dispatch @kernels::@negate {ro %r[%c0 for %c8] : !transient{%c16}, wo %r[%c8 for %c8] : !transient{%c16}}
  } => !stream.timepoint
  util.return
}

util.func public @use_before_allocation() {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
  } => !stream.timepoint
  util.return
}

util.func public @early_deallocation() {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
  } => !stream.timepoint
  %b = stream.resource.dealloca await(%has_t) => %t : !transient{%c16} => !stream.timepoint
  util.return
}

util.func public @use_after_deallocation() {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.resource.dealloca await(%has_t) => %t : !transient{%c16} => !stream.timepoint
  %b = stream.cmd.execute await(%a) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
  } => !stream.timepoint
  util.return
}

util.func public @unwritten_transient() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c4] : i32 -> !transient{%c16}
    stream.cmd.dispatch @kernels::@negate {ro %r[%c0 for %c8] : !transient{%c16}, wo %r[%c8 for %c8] : !transient{%c16}}
  } => !stream.timepoint
  util.return
}

util.func public @fill_outside() {
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c8 for %c16] : i32 -> !transient{%c16}
  } => !stream.timepoint
  util.return
}

util.func public @short_input() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
    stream.cmd.dispatch @kernels::@negate {ro %r[%c0 for %c4] : !transient{%c16}, wo %r[%c8 for %c8] : !transient{%c16}}
  } => !stream.timepoint
  util.return
}

util.func public @short_output() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
    stream.cmd.dispatch @kernels::@negate {ro %r[%c0 for %c8] : !transient{%c16}, wo %r[%c8 for %c4] : !transient{%c16}}
  } => !stream.timepoint
  util.return
}

util.func public @read_only_binding() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
    stream.cmd.dispatch @kernels::@negate {ro %r[%c0 for %c8] : !transient{%c16}, ro %r[%c8 for %c8] : !transient{%c16}}
  } => !stream.timepoint
  util.return
}

util.func public @written_constant() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  %k = util.global.load @constant : !constant
  %a = stream.cmd.execute with(%k as %r: !constant{%c4}) {
    stream.cmd.fill %one, %r[%c0 for %c4] : i32 -> !constant{%c4}
  } => !stream.timepoint
  util.return
}

util.func public @unsignalled_fence() {
  %one = arith.constant 1 : i32
  %device = hal.device.resolve : !hal.device
  %fence = hal.fence.create device(%device : !hal.device) flags("None") : !hal.fence
  %status = hal.fence.await until([%fence]) timeout_millis(%one) : i32
  hal.fence.signal<%fence : !hal.fence>
  util.return
}

util.func public @unfinished_result() -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %t, %has_t = stream.resource.alloca uninitialized : !transient{%c16} => !stream.timepoint
  %a = stream.cmd.execute await(%has_t) => with(%t as %r: !transient{%c16}) {
    stream.cmd.fill %one, %r[%c0 for %c16] : i32 -> !transient{%c16}
  } => !stream.timepoint
  %view = stream.tensor.export %t : tensor<4xi32> in !transient{%c16} -> !hal.buffer_view
  util.return %view : !hal.buffer_view
}
