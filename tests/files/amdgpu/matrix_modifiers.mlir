// Each lane scales 32 products of 1.5 and 2: A by 2 to the power of its quarter of the lanes, and B by a half.
// RUN: run %s -e scaled --block 64 --target gfx950 --expect 0=64x4xf32=720
// 16 products of 255 and -2, or of 255 and 254, which stop at the largest i32.
// RUN: run %s -e signs --block 32 --target gfx1201 --expect 0=32x8xi32=-8160 --expect 1=32x8xi32=2147483647
// RUN: run %s -e high_halves --block 32 --target gfx1100 --expect 0=2xf16="5 21"
// RUN: run %s -e negated --block 64 --target gfx942 --expect 0=64xf64=-29
// RUN: run %s -e negated --block 64 --subgroup-size 32
// EXIT: 2
// ERR: needs subgroups of 64 lanes
// RUN: run %s -e no_such_shape --block 64 --subgroup-size 64
// EXIT: 2
// ERR: asks for a 16x16x8 MFMA from f16 to f32, which no chip has
gpu.func @scaled(%out: memref<64x4xf32>) kernel {
  %c0 = arith.constant 0 : index
  %a = arith.constant dense<1.5> : vector<32xf4E2M1FN>
  %b = arith.constant dense<2.0> : vector<32xf8E5M2>
  %c = arith.constant dense<0.0> : vector<4xf32>
  %halves = arith.constant dense<[4.0, 4.0, 0.5, 4.0]> : vector<4xf8E8M0FNU>
  %tid = gpu.thread_id x
  %exponent = affine.apply affine_map<(lane) -> (127 + lane floordiv 16)>(%tid)
  %bits = arith.index_cast %exponent : index to i8
  %scale = arith.bitcast %bits : i8 to f8E8M0FNU
  %d = amdgpu.scaled_mfma 16x16x128 (%scale[0] * %a) * (%halves[2] * %b) + %c
    : f8E8M0FNU, vector<32xf4E2M1FN>, vector<4xf8E8M0FNU>, vector<32xf8E5M2>, vector<4xf32>
  vector.store %d, %out[%tid, %c0] : memref<64x4xf32>, vector<4xf32>
  gpu.return
}

gpu.func @signs(%mixed: memref<32x8xi32>, %clamped: memref<32x8xi32>) kernel {
  %c0 = arith.constant 0 : index
  %a = arith.constant dense<-1> : vector<8xi8>
  %b = arith.constant dense<-2> : vector<8xi8>
  %zeros = arith.constant dense<0> : vector<8xi32>
  %large = arith.constant dense<2147000000> : vector<8xi32>
  %tid = gpu.thread_id x
  %d = amdgpu.wmma %a * %b + %zeros {unsignedA} : vector<8xi8>, vector<8xi8>, vector<8xi32>
  %e = amdgpu.wmma 16x16x16 %a * %b + %large unsignedA unsignedB clamp : vector<8xi8>, vector<8xi8>, vector<8xi32>
  vector.store %d, %mixed[%tid, %c0] : memref<32x8xi32>, vector<8xi32>
  vector.store %e, %clamped[%tid, %c0] : memref<32x8xi32>, vector<8xi32>
  gpu.return
}

gpu.func @high_halves(%out: memref<2xf16>) kernel {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1.0> : vector<16xf16>
  %c = arith.constant dense<5.0> : vector<16xf16>
  %d = amdgpu.wmma 16x16x16 %ones * %ones + %c {subwordOffset = 1 : i32} : vector<16xf16>, vector<16xf16>, vector<16xf16>
  %pair = vector.shuffle %d, %d [6, 7] : vector<16xf16>, vector<16xf16>
  vector.store %pair, %out[%c0] : memref<2xf16>, vector<2xf16>
  gpu.return
}

gpu.func @negated(%out: memref<64xf64>) kernel {
  %a = arith.constant 2.0 : f64
  %b = arith.constant 3.0 : f64
  %c = arith.constant 5.0 : f64
  %tid = gpu.thread_id x
  %d = amdgpu.mfma %a * %b + %c {m = 4 : i32, n = 4 : i32, k = 4 : i32, blocks = 4 : i32, negateA, negateC} blgp = none
    : f64, f64, f64
  memref.store %d, %out[%tid] : memref<64xf64>
  gpu.return
}

gpu.func @no_such_shape(%a: vector<2xf16>, %c: vector<4xf32>) kernel {
  %d = amdgpu.mfma 16x16x8 %a * %a + %c : vector<2xf16>, vector<2xf16>, vector<4xf32>
  gpu.return
}
