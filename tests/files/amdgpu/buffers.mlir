// Outside a buffer resource, a load gives 0 and a store or an atomic is dropped.
// RUN: run %s -e raw --block 4 --target gfx942 --input 0=4xi32="1 2 3 4" --expect 0=4xi32="1 2 3 9" --expect 1=4xi32="3 4 0 0"
// RUN: run %s -e windows --block 4 --input 0=6xf32="1 2 3 4 5 6" --expect 1=2x4xf32="3 4 5 0 3 0 0 0"
// RUN: run %s -e unchecked --block 8 --target gfx942 --input 0=4xi32=1 --expect 1=8xi32="1 1 1 1 0 0 0 0"
// RUN: run %s -e unchecked --block 8 --target gfx1100
// EXIT: 1
// ERR: out-of-bounds
!part = memref<3xf32, strided<[1], offset: 2>>
!reset = memref<3xf32, #amdgpu.address_space<fat_raw_buffer>>
!kept = memref<3xf32, strided<[1], offset: 2>, #amdgpu.address_space<fat_raw_buffer>>

gpu.func @raw(%data: memref<4xi32>, %out: memref<4xi32>) kernel {
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %tid = gpu.thread_id x
  %i = arith.index_cast %tid : index to i32
  %value = amdgpu.raw_buffer_load {indexOffset = 1 : i32} %data[%i] sgprOffset %one : memref<4xi32>, i32 -> i32
  amdgpu.raw_buffer_store boundsCheck(true) %value -> %out[%i] : i32 -> memref<4xi32>, i32
  gpu.barrier
  %old = amdgpu.raw_buffer_atomic_smax %nine -> %data[%i] indexOffset(3) : i32 -> memref<4xi32>, i32
  gpu.return
}

// Without `resetOffset` the limit counts from the base, and not from the first element.
gpu.func @windows(%data: memref<6xf32>, %out: memref<2x4xf32>) kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bytes = arith.constant 12 : i64
  %tid = gpu.thread_id x
  %part = memref.subview %data[2] [3] [1] : memref<6xf32> to !part
  %reset = amdgpu.fat_raw_buffer_cast %part resetOffset : !part to !reset
  %kept = amdgpu.fat_raw_buffer_cast %part validBytes(%bytes) : !part to !kept
  %a = memref.load %reset[%tid] : !reset
  %b = memref.load %kept[%tid] : !kept
  memref.store %a, %out[%c0, %tid] : memref<2x4xf32>
  memref.store %b, %out[%c1, %tid] : memref<2x4xf32>
  gpu.return
}

// Only RDNA can turn the check off.
gpu.func @unchecked(%data: memref<4xi32>, %out: memref<8xi32>) kernel {
  %tid = gpu.thread_id x
  %i = arith.index_cast %tid : index to i32
  %value = amdgpu.raw_buffer_load {boundsCheck = false} %data[%i] : memref<4xi32>, i32 -> i32
  memref.store %value, %out[%tid] : memref<8xi32>
  gpu.return
}
