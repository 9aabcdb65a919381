// A kernel writes host memory that was registered. A binary that nothing launches is passed over.
// RUN: run %s
// LINE: ( 0, 1, 2, 3 )
module attributes {gpu.container_module} {
  gpu.binary @unused [#gpu.object<#nvvm.target, "">]

  gpu.module @kernels {
    gpu.func @number(%out: memref<4xindex>) kernel {
      %tid = gpu.thread_id x
      memref.store %tid, %out[%tid] : memref<4xindex>
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %device = arith.constant 0 : i32
    gpu.set_default_device %device
    %out = memref.alloc() : memref<4xindex>
    %unranked = memref.cast %out : memref<4xindex> to memref<*xindex>
    gpu.host_register %unranked : memref<*xindex>
    gpu.launch_func @kernels::@number blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%out : memref<4xindex>)
    gpu.host_unregister %unranked : memref<*xindex>
    %values = vector.load %out[%c0] : memref<4xindex>, vector<4xindex>
    vector.print %values : vector<4xindex>
    return
  }
}
