// IREE 3.5 leaves only the bounds of the ids in a late dump. They give the launch, but not the subgroup size.
// RUN: run %s --target gfx942 --expect "0=2x3xi32=0 1 2 0 1 2"
// RUN: run %s
// EXIT: 2
// ERR: --block
// ERR: --target
func.func @late() {
  %out = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer>]>) binding(0) : memref<2x3xi32>
  %row = hal.interface.workgroup.id[0] upper_bound 2 : index
  %column = gpu.thread_id x upper_bound 3
  %value = arith.index_cast %column : index to i32
  memref.store %value, %out[%row, %column] : memref<2x3xi32>
  return
}
