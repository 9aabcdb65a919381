// Dumps whose device code is a binary cannot be checked, and the verdict says where it stopped.
// RUN: bisect %s
// OUT: main: no fault found; checked from after Outlines (line 6) to after Renames (line 22)
// OUT: its device code is a binary after Compiles (line 38)

// -----// IR Dump After Outlines (outlines) //----- //
module attributes {gpu.container_module} {
  func.func @main(%out: memref<index>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @device::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<index>)
    return
  }
  gpu.module @device {
    gpu.func @kernel(%out: memref<index>) kernel {
      %thread = gpu.thread_id x
      memref.store %thread, %out[] : memref<index>
      gpu.return
    }
  }
}

// -----// IR Dump After Renames (renames) //----- //
module attributes {gpu.container_module} {
  func.func @main(%out: memref<index>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @device::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<index>)
    return
  }
  gpu.module @device {
    gpu.func @kernel(%out: memref<index>) kernel {
      %0 = gpu.thread_id x
      memref.store %0, %out[] : memref<index>
      gpu.return
    }
  }
}

// -----// IR Dump After Compiles (compiles) //----- //
module attributes {gpu.container_module} {
  func.func @main(%out: memref<index>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @device::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<index>)
    return
  }
  gpu.binary @device [#gpu.object<#nvvm.target, "">]
}
