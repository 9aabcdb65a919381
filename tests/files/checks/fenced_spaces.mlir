// A barrier orders only the memory that it fences.
// RUN: run %s -e tile_fenced --block 4,1,1 --input 0=4xi32=0
// OUT: 4xi32=1 0 3 2
// RUN: run %s -e global_fenced --block 4,1,1 --input 0=4xi32=0
// OUT: 4xi32=1 0 3 2
// RUN: run %s -e tile_lds --block 4,1,1 --input 0=4xi32=0
// OUT: 4xi32=1 0 3 2
// RUN: run %s -e global_unfenced --block 4,1,1 --input 0=4xi32=0
// EXIT: 1
// ERR: data-race
// ERR: this barrier does not fence global memory
// RUN: run %s -e global_lds --block 4,1,1 --input 0=4xi32=0
// EXIT: 1
// ERR: data-race
// ERR: does not fence global memory
// RUN: run %s -e tile_unfenced --block 4,1,1 --input 0=4xi32=0
// EXIT: 1
// ERR: data-race
// ERR: does not fence workgroup memory
gpu.module @kernels {
  gpu.func @tile_fenced(%scratch: memref<4xi32>, %out: memref<4xi32>)
      workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    %peer = arith.xori %t, %c1 : index
    memref.store %own, %tile[%t] : memref<4xi32, #gpu.address_space<workgroup>>
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    %got = memref.load %tile[%peer] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %got, %out[%t] : memref<4xi32>
    gpu.return
  }
  gpu.func @global_fenced(%scratch: memref<4xi32>, %out: memref<4xi32>)
      workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    %peer = arith.xori %t, %c1 : index
    memref.store %own, %scratch[%t] : memref<4xi32>
    gpu.barrier memfence [#gpu.address_space<global>]
    %got = memref.load %scratch[%peer] : memref<4xi32>
    memref.store %got, %out[%t] : memref<4xi32>
    gpu.return
  }
  gpu.func @tile_lds(%scratch: memref<4xi32>, %out: memref<4xi32>)
      workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    %peer = arith.xori %t, %c1 : index
    memref.store %own, %tile[%t] : memref<4xi32, #gpu.address_space<workgroup>>
    amdgpu.lds_barrier
    %got = memref.load %tile[%peer] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %got, %out[%t] : memref<4xi32>
    gpu.return
  }
  gpu.func @global_unfenced(%scratch: memref<4xi32>, %out: memref<4xi32>)
      workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    %peer = arith.xori %t, %c1 : index
    memref.store %own, %scratch[%t] : memref<4xi32>
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    %got = memref.load %scratch[%peer] : memref<4xi32>
    memref.store %got, %out[%t] : memref<4xi32>
    gpu.return
  }
  gpu.func @global_lds(%scratch: memref<4xi32>, %out: memref<4xi32>)
      workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    %peer = arith.xori %t, %c1 : index
    memref.store %own, %scratch[%t] : memref<4xi32>
    amdgpu.lds_barrier
    %got = memref.load %scratch[%peer] : memref<4xi32>
    memref.store %got, %out[%t] : memref<4xi32>
    gpu.return
  }
  gpu.func @tile_unfenced(%scratch: memref<4xi32>, %out: memref<4xi32>)
      workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %own = arith.index_cast %t : index to i32
    %peer = arith.xori %t, %c1 : index
    memref.store %own, %tile[%t] : memref<4xi32, #gpu.address_space<workgroup>>
    gpu.barrier memfence [#gpu.address_space<global>]
    %got = memref.load %tile[%peer] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %got, %out[%t] : memref<4xi32>
    gpu.return
  }
}
