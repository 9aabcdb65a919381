// The export turns the workload into the grid, and its condition picks it or its fallback. An empty grid is no fault.
// RUN: run %s --input 0=index=3 --expect 'ret0=5xi32=-1 0 10 20 -1'
// RUN: run %s --input 0=index=2 --expect 'ret0=5xi32=-1 10 11 -1 -1'
// RUN: run %s --input 0=index=0 --expect 'ret0=5xi32=-1 -1 -1 -1 -1'
// RUN: run %s --input 0=index=4
// EXIT: 1
// ERR: out-of-bounds
// ERR: llvm.store
// ERR: stream.cmd.dispatch
// ERR: in this dispatch of `@multiply`
// RUN: run %s -e late
// EXIT: 3
// ERR: hal.command_buffer.create
// ERR: --compile-to=executable-targets
hal.executable private @kernels {
  hal.executable.variant public @rocm target(<"rocm", "rocm-hsaco-fb", {target_arch = "gfx942"}>) {
    hal.executable.export public @multiply ordinal(0) layout(#hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer>]>) condition(%device: !hal.device, %n: index) -> i1 {
      %c2 = arith.constant 2 : index
      %is_long = arith.cmpi ugt, %n, %c2 : index
      hal.return %is_long : i1
    } fallback(@add) count(%device: !hal.device, %n: index) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      hal.return %n, %c1, %c1 : index, index, index
    } attributes {subgroup_size = 64 : index, workgroup_size = [1 : index, 1 : index, 1 : index]}
    hal.executable.export public @add ordinal(1) layout(#hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer>]>) count(%device: !hal.device, %n: index) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      hal.return %n, %c1, %c1 : index, index, index
    } attributes {subgroup_size = 64 : index, workgroup_size = [1 : index, 1 : index, 1 : index]}
    builtin.module {
      llvm.func @multiply(%out: !llvm.ptr<1>, %scale: i32) {
        %id = rocdl.workgroup.id.x : i32
        %value = llvm.mul %id, %scale : i32
        %place = llvm.getelementptr %out[%id] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
        llvm.store %value, %place : i32, !llvm.ptr<1>
        llvm.return
      }
      llvm.func @add(%out: !llvm.ptr<1>, %scale: i32) {
        %id = rocdl.workgroup.id.x : i32
        %value = llvm.add %id, %scale : i32
        %place = llvm.getelementptr %out[%id] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
        llvm.store %value, %place : i32, !llvm.ptr<1>
        llvm.return
      }
    }
  }
}
util.func public @main(%n: index) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %c20 = arith.constant 20 : index
  %ones = arith.constant -1 : i8
  %ten = arith.constant 10 : i32
  %out = stream.resource.alloc uninitialized : !stream.resource<external>{%c20}
  %done = stream.cmd.execute with(%out as %y: !stream.resource<external>{%c20}) {
    stream.cmd.fill %ones, %y[%c0 for %c20] : i8 -> !stream.resource<external>{%c20}
    stream.cmd.dispatch @kernels::@rocm::@multiply[%n](%ten : i32) {
      rw %y[%c4 for %c12] : !stream.resource<external>{%c20}
    }
  } => !stream.timepoint
  %ready = stream.timepoint.await %done => %out : !stream.resource<external>{%c20}
  %view = stream.tensor.export %ready : tensor<5xi32> in !stream.resource<external>{%c20} -> !hal.buffer_view
  util.return %view : !hal.buffer_view
}
util.func public @late(%view: !hal.buffer_view) {
  %commands = hal.command_buffer.create device(%device : !hal.device) : !hal.command_buffer
  util.return
}
