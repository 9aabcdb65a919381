// IREE folds constants by compiling kernels for the CPU. Those are left out, whatever they would do on a GPU.
// RUN: bisect %s
// OUT: on_gpu: the checks found nothing
// ERR: left out: 1 kernel that IREE compiled for the CPU, such as folds

// -----// IR Dump After Configures (configures) //----- //
hal.executable private @folds {
  hal.executable.variant public @vmvx target(<"vmvx", "vmvx-bytecode-fb">) {
    builtin.module {
      func.func @folds() {
        %c9 = arith.constant 9 : index
        %out = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer>]>) binding(0) : memref<4xindex>
        memref.store %c9, %out[%c9] : memref<4xindex>
        return
      }
    }
  }
}

// -----// IR Dump After Configures (configures) //----- //
func.func @on_gpu() {
  %c0 = arith.constant 0 : index
  %out = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer>]>) binding(0) : memref<4xindex>
  memref.store %c0, %out[%c0] : memref<4xindex>
  return
}
