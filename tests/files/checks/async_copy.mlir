// A copy is in flight until it is waited for, even for the thread that began it, and even past a barrier.
// RUN: run %s -e waited --block 4,1,1 --input 0=4x4xf32=3
// OUT: 4xf32=3
// RUN: run %s -e only_a_barrier --block 4,1,1 --input 0=4x4xf32=3
// EXIT: 1
// ERR: data-race
// ERR: may still be in flight
// RUN: run %s -e left_pending --block 4,1,1 --input 0=4x4xf32=3
// EXIT: 1
// ERR: data-race
gpu.module @kernels {
  gpu.func @waited(%in: memref<4x4xf32>, %out: memref<4xf32>)
      workgroup(%tile: memref<4x4xf32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %copy = nvgpu.device_async_copy %in[%t, %c0], %tile[%t, %c0], 4 : memref<4x4xf32> to memref<4x4xf32, #gpu.address_space<workgroup>>
    %group = nvgpu.device_async_create_group %copy
    nvgpu.device_async_wait %group
    %got = memref.load %tile[%t, %c0] : memref<4x4xf32, #gpu.address_space<workgroup>>
    memref.store %got, %out[%t] : memref<4xf32>
    gpu.return
  }
  gpu.func @only_a_barrier(%in: memref<4x4xf32>, %out: memref<4xf32>)
      workgroup(%tile: memref<4x4xf32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %copy = nvgpu.device_async_copy %in[%t, %c0], %tile[%t, %c0], 4 : memref<4x4xf32> to memref<4x4xf32, #gpu.address_space<workgroup>>
    %group = nvgpu.device_async_create_group %copy
    gpu.barrier
    %got = memref.load %tile[%t, %c0] : memref<4x4xf32, #gpu.address_space<workgroup>>
    memref.store %got, %out[%t] : memref<4xf32>
    gpu.return
  }
  gpu.func @left_pending(%in: memref<4x4xf32>, %out: memref<4xf32>)
      workgroup(%tile: memref<4x4xf32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %copy = nvgpu.device_async_copy %in[%t, %c0], %tile[%t, %c0], 4 : memref<4x4xf32> to memref<4x4xf32, #gpu.address_space<workgroup>>
    %group = nvgpu.device_async_create_group %copy
    nvgpu.device_async_wait %group {numGroups = 1 : i32}
    %got = memref.load %tile[%t, %c0] : memref<4x4xf32, #gpu.address_space<workgroup>>
    memref.store %got, %out[%t] : memref<4xf32>
    gpu.return
  }
}
