// The export says how many workgroups a workload needs. The default size is the nearest that the kernel allows.
// RUN: run %s
// OUT: binding 1: 9x8xi32
// RUN: run %s --constants 16,0 --expect "1=2x8xi32=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15"
// RUN: run %s --constants 12,0
// EXIT: 1
// ERR: is 12, which is not what the kernel assumes
// RUN: run %s --constants 16
// EXIT: 2
// ERR: takes 2 push constants, and 1 are given
#layout = #hal.pipeline.layout<constants = 2, bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>, #hal.pipeline.binding<storage_buffer>]>
hal.executable private @iota {
  hal.executable.variant public @rocm target(<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "">}>) {
    hal.executable.export public @iota ordinal(0) layout(#layout) count(%device: !hal.device, %size: index) -> (index, index, index) {
      %one = arith.constant 1 : index
      %rows = affine.apply affine_map<()[s0] -> (s0 ceildiv 8)>()[%size]
      hal.return %rows, %one, %one : index, index, index
    } attributes {workgroup_size = [8 : index, 1 : index, 1 : index]}
    builtin.module {
      func.func @iota() {
        %c0 = arith.constant 0 : index
        %c32 = arith.constant 32 : i64
        %low = hal.interface.constant.load layout(#layout) ordinal(0) : i32
        %high = hal.interface.constant.load layout(#layout) ordinal(1) : i32
        %0 = arith.extui %low : i32 to i64
        %1 = arith.extui %high : i32 to i64
        %2 = arith.shli %1, %c32 : i64
        %3 = arith.ori %0, %2 : i64
        %4 = arith.index_castui %3 : i64 to index
        %5 = util.assume.int %4<umin = 8, umax = 4096, udiv = 8> : index
        %size = iree_tensor_ext.dispatch.workload.ordinal %5, 0 : index
        %rows = affine.apply affine_map<()[s0] -> (s0 floordiv 8)>()[%size]
        %out = hal.interface.binding.subspan layout(#layout) binding(1) alignment(64) offset(%c0) : memref<?x8xi32>{%rows}
        %row = hal.interface.workgroup.id[0] : index
        %column = gpu.thread_id x
        %flat = affine.linearize_index [%row, %column] by (8) : index
        %value = arith.index_cast %flat : index to i32
        memref.store %value, %out[%row, %column] : memref<?x8xi32>
        return
      }
    }
  }
}
