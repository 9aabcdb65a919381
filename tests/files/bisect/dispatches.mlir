// Two dispatches interleave. A dump of one function takes its launch and its globals from its own kernel's dumps.
// RUN: bisect %s
// EXIT: 1
// OUT: first: no fault found
// OUT: second: wrong after Hoists
// ERR: 6 of 8 values of binding 0 differ
// RUN: bisect %s --function first
// ERR: not checked: IREE's host code, and LLVM's back end
// -----// IR Dump After Lowers (lowers) //----- //
module {
  memref.global "private" constant @table : memref<4xi32> = dense<[1, 2, 3, 4]>
  func.func @first() {
    %c0 = arith.constant 0 : index
    %out = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) binding(0) offset(%c0) : memref<2x4xi32>
    %table = memref.get_global @table : memref<4xi32>
    %group = hal.interface.workgroup.id[0] : index
    %lane = gpu.thread_id x
    %x = memref.load %table[%lane] : memref<4xi32>
    memref.store %x, %out[%group, %lane] : memref<2x4xi32>
    return
  }
  iree_codegen.dispatch_config @first workgroup_size = [4, 1, 1] subgroup_size = 32 {
  ^bb0(%device: !hal.device):
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    iree_codegen.yield %c2, %c1, %c1 : index, index, index
  }
}
// -----// IR Dump After Lowers (lowers) //----- //
module {
  memref.global "private" constant @table : memref<4xi32> = dense<[5, 6, 7, 8]>
  func.func @second() {
    %c0 = arith.constant 0 : index
    %out = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) binding(0) offset(%c0) : memref<2x4xi32>
    %table = memref.get_global @table : memref<4xi32>
    %group = hal.interface.workgroup.id[0] : index
    %lane = gpu.thread_id x
    %x = memref.load %table[%lane] : memref<4xi32>
    memref.store %x, %out[%group, %lane] : memref<2x4xi32>
    return
  }
  iree_codegen.dispatch_config @second workgroup_size = [4, 1, 1] subgroup_size = 32 {
  ^bb0(%device: !hal.device):
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    iree_codegen.yield %c2, %c1, %c1 : index, index, index
  }
}
// -----// IR Dump After Renames (renames) //----- //
func.func @first() {
  %c0 = arith.constant 0 : index
  %out = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) binding(0) offset(%c0) : memref<2x4xi32>
  %table = memref.get_global @table : memref<4xi32>
  %group = hal.interface.workgroup.id[0] : index
  %lane = gpu.thread_id x
  %value = memref.load %table[%lane] : memref<4xi32>
  memref.store %value, %out[%group, %lane] : memref<2x4xi32>
  return
}
// -----// IR Dump After Hoists (hoists) //----- //
func.func @second() {
  %c0 = arith.constant 0 : index
  %out = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) binding(0) offset(%c0) : memref<2x4xi32>
  %table = memref.get_global @table : memref<4xi32>
  %group = hal.interface.workgroup.id[0] : index
  %lane = gpu.thread_id x
  %x = memref.load %table[%c0] : memref<4xi32>
  memref.store %x, %out[%group, %lane] : memref<2x4xi32>
  return
}
