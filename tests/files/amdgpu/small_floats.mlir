// RUN: run %s -e eight_bits --target gfx942 --input 0=4xf32="1.06 -300 0.001 17" --expect 0=4xf32="1 nan 0.0009765625 16" --atol 0
// RUN: run %s -e eight_bits --target gfx950
// EXIT: 1
// ERR: `amdgpu.packed_trunc_2xfp8` needs the format f8E4M3FNUZ that gfx950 lacks
// Only a scale's exponent counts, so 5 acts as 4.
// RUN: run %s -e scaled --target gfx950 --input 0=2xf32="7 -100" --expect 0=2xf32="8 -24"
// RUN: run %s -e undefined_half
// EXIT: 1
// ERR: uninitialized
!fp8 = vector<4xf8E4M3FNUZ>

gpu.func @eight_bits(%data: memref<4xf32>) kernel {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %wide = vector.load %data[%c0] : memref<4xf32>, vector<4xf32>
  %x:4 = vector.to_elements %wide : vector<4xf32>
  %low = amdgpu.packed_trunc_2xfp8 %x#0, %x#1 into undef[word 0] : f32 to !fp8
  %both = amdgpu.packed_trunc_2xfp8 %x#2, %x#3 into %low[word 1] : f32 to !fp8 into !fp8
  %pair = amdgpu.ext_packed_fp8 %both[0] : !fp8 to vector<2xf32>
  %third = amdgpu.ext_packed_fp8 %both[2] : !fp8 to f32
  %fourth = amdgpu.ext_packed_fp8 %both[3] : !fp8 to f32
  vector.store %pair, %data[%c0] : memref<4xf32>, vector<2xf32>
  memref.store %third, %data[%c2] : memref<4xf32>
  memref.store %fourth, %data[%c3] : memref<4xf32>
  gpu.return
}

gpu.func @scaled(%data: memref<2xf32>) kernel {
  %c0 = arith.constant 0 : index
  %scale = arith.constant 5.0 : f32
  %wide = vector.load %data[%c0] : memref<2xf32>, vector<2xf32>
  %small = amdgpu.packed_scaled_trunc %wide into undef[3], %scale : vector<2xf32> to vector<8xf4E2M1FN>
  %back = amdgpu.scaled_ext_packed %small[3], %scale : vector<8xf4E2M1FN> to vector<2xf32>
  vector.store %back, %data[%c0] : memref<2xf32>, vector<2xf32>
  gpu.return
}

gpu.func @undefined_half(%x: f32, %out: memref<f32>) kernel {
  %low = amdgpu.packed_trunc_2xfp8 %x, undef into undef[word 0] : f32 to !fp8
  %second = amdgpu.ext_packed_fp8 %low[1] : !fp8 to f32
  memref.store %second, %out[] : memref<f32>
  gpu.return
}
