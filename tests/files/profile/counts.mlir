// RUN: profile %S/../../../examples/bank_conflict.mlir -e plain
// OUT: 13 | %mirrored = memref.load
// OUT: workgroup memory: 1024 bank passes where 32 would do, in 32 requests
// OUT: and so on, to pass 32
// RUN: profile %S/../../../examples/bank_conflict.mlir -e padded
// OUT: No access takes more than its ideal.

// RUN: profile %s -e strided --block 32 --grid 3
// EXIT: 2
// ERR: names no chip
// RUN: profile %s -e on_host --target sm_80
// EXIT: 2
// ERR: launches no GPU kernel

// Each lane reads 4 bytes of every 64: a sector for each, or half a line.
// RUN: profile %s -e strided --block 32 --grid 3 --target sm_80
// OUT: global memory: 384 transactions where 48 would do, in 12 requests
// OUT: loops, for one iteration of one subgroup
// OUT: 32 (8.00x ideal)
// RUN: profile %s -e strided --block 32 --grid 3 --target gfx942
// OUT: active lanes
// OUT: 50%
// OUT: global memory: 192 transactions where 12 would do, in 12 requests

// gfx942 reads 16 bytes for lanes 0-3 together with 20-23, and writes them for runs of 8.
// RUN: profile %s -e crossed --block 64 --target gfx942
// OUT: %read = vector.load
// OUT: workgroup memory: 16 bank passes where 8 would do, in 1 request
// RUN: profile %s -e crossed --block 64 --target gfx90a
// OUT: No access takes more than its ideal.

// One request, in which each of the four matrices has its eight rows in the same four banks.
// RUN: profile %s -e tiles --block 32 --target sm_80
// OUT: workgroup memory: 32 bank passes where 4 would do, in 1 request
!tile = memref<32x64xf16, 3>
gpu.module @kernels {
  gpu.func @strided(%in: memref<32x16xf32>, %out: memref<3x32xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %b = gpu.block_id x
    %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%before = %zero) -> f32 {
      %x = memref.load %in[%t, %i] : memref<32x16xf32>
      %after = arith.addf %before, %x : f32
      scf.yield %after : f32
    }
    memref.store %sum, %out[%b, %t] : memref<3x32xf32>
    gpu.return
  }
  gpu.func @crossed(%out: memref<256xf32>) workgroup(%s: memref<512xf32, 3>) kernel {
    %t = gpu.thread_id x
    %own = affine.apply affine_map<(t) -> (4 * t)>(%t)
    %at = affine.apply affine_map<(t) -> (4 * t + (t floordiv 16) * 16)>(%t)
    %ones = arith.constant dense<1.0> : vector<4xf32>
    vector.store %ones, %s[%at] : memref<512xf32, 3>, vector<4xf32>
    %read = vector.load %s[%at] : memref<512xf32, 3>, vector<4xf32>
    vector.store %read, %out[%own] : memref<256xf32>, vector<4xf32>
    gpu.return
  }
  gpu.func @tiles(%out: memref<32x8xf16>) workgroup(%tile: !tile) kernel {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %loaded = nvgpu.ldmatrix %tile[%t, %c0] {numTiles = 4 : i32, transpose = true} : !tile -> vector<4x2xf16>
    %flat = vector.shape_cast %loaded : vector<4x2xf16> to vector<8xf16>
    vector.store %flat, %out[%t, %c0] : memref<32x8xf16>, vector<8xf16>
    gpu.return
  }
}
func.func @on_host(%x: f32) -> f32 {
  return %x : f32
}
