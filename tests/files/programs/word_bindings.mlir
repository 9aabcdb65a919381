// A shader reaches the three bytes of its bindings through their word.
// RUN: run %s --input '0=3xi8=1 2 3' --expect 'ret0=3xi8=1 2 3'
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!external = !stream.resource<external>
hal.executable private @kernels {
  hal.executable.variant public @vulkan target(<"vulkan-spirv", "vulkan-spirv-fb">) {
    hal.executable.export public @copy ordinal(0) attributes {workgroup_size = [1 : index, 1 : index, 1 : index]}
    builtin.module {
      spirv.module Logical GLSL450 {
        spirv.GlobalVariable @from bind(0, 0) : !words
        spirv.GlobalVariable @to bind(0, 1) : !words
        spirv.func @copy() "None" {
          %zero = spirv.Constant 0 : i32
          %mask = spirv.Constant 16777215 : i32
          %from = spirv.mlir.addressof @from : !words
          %to = spirv.mlir.addressof @to : !words
          %source = spirv.AccessChain %from[%zero, %zero] : !words, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
          %target = spirv.AccessChain %to[%zero, %zero] : !words, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
          %word = spirv.Load "StorageBuffer" %source : i32
          %bytes = spirv.BitwiseAnd %word, %mask : i32
          spirv.Store "StorageBuffer" %target, %bytes : i32
          spirv.Return
        }
        spirv.EntryPoint "GLCompute" @copy
      }
    }
  }
}
util.func public @main(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %in = stream.tensor.import %view : !hal.buffer_view -> tensor<3xi8> in !external{%c3}
  %out = stream.resource.alloc uninitialized : !external{%c3}
  %done = stream.cmd.execute with(%in as %x: !external{%c3}, %out as %y: !external{%c3}) {
    stream.cmd.dispatch @kernels::@vulkan::@copy {
      ro %x[%c0 for %c3] : !external{%c3},
      wo %y[%c0 for %c3] : !external{%c3}
    }
  } => !stream.timepoint
  %ready = stream.timepoint.await %done => %out : !external{%c3}
  %result = stream.tensor.export %ready : tensor<3xi8> in !external{%c3} -> !hal.buffer_view
  util.return %result : !hal.buffer_view
}
