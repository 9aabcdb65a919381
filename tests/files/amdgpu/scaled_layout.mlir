// An 8-bit operand is two runs of 16 along K. Lanes 0 to 31 scale K below 32 by 1, and the others scale the rest by 4.
// A's only ones are elements 16 to 31 of lanes 0 to 31. Those are K from 32 to 47, so each sum is 16 * 4.
// RUN: run %s -e scales --target gfx950 --block 64 --expect 0=64x16xf32=64
func.func @scales(%out: memref<64x16xf32>) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %t = gpu.thread_id x
  %is_low = arith.cmpi ult, %t, %c32 : index
  %ones = arith.constant dense<1.0> : vector<32xf8E4M3FN>
  %zeros = arith.constant dense<0.0> : vector<32xf8E4M3FN>
  %run = arith.constant dense<1.0> : vector<16xf8E4M3FN>
  %second_run = vector.insert_strided_slice %run, %zeros {offsets = [16], strides = [1]} : vector<16xf8E4M3FN> into vector<32xf8E4M3FN>
  %a = arith.select %is_low, %second_run, %zeros : vector<32xf8E4M3FN>
  %one = arith.constant 1.0 : f8E8M0FNU
  %four = arith.constant 4.0 : f8E8M0FNU
  %scale = arith.select %is_low, %one, %four : f8E8M0FNU
  %c = arith.constant dense<0.0> : vector<16xf32>
  %d = amdgpu.scaled_mfma 32x32x64 (%scale[0] * %a) * (%one[0] * %ones) + %c : f8E8M0FNU, vector<32xf8E4M3FN>, f8E8M0FNU, vector<32xf8E4M3FN>, vector<16xf32>
  vector.store %d, %out[%t, %c0] : memref<64x16xf32>, vector<16xf32>
  return
}

// Lanes 0 to 15 of A hold K from 0 to 15 and from 64 to 79. B has 4 bits, and its lanes 32 to 47 hold K from 64 to 95.
// RUN: run %s -e mixed --target gfx950 --block 64 --expect 0=64x4xf32=16
func.func @mixed(%out: memref<64x4xf32>) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %t = gpu.thread_id x
  %group = arith.divui %t, %c16 : index
  %is_first = arith.cmpi eq, %group, %c0 : index
  %is_third = arith.cmpi eq, %group, %c2 : index
  %ones_a = arith.constant dense<1.0> : vector<32xf8E5M2>
  %zeros_a = arith.constant dense<0.0> : vector<32xf8E5M2>
  %ones_b = arith.constant dense<1.0> : vector<32xf4E2M1FN>
  %zeros_b = arith.constant dense<0.0> : vector<32xf4E2M1FN>
  %a = arith.select %is_first, %ones_a, %zeros_a : vector<32xf8E5M2>
  %b = arith.select %is_third, %ones_b, %zeros_b : vector<32xf4E2M1FN>
  %c = arith.constant dense<0.0> : vector<4xf32>
  %d = amdgpu.mfma 16x16x128 %a * %b + %c blgp = none : vector<32xf8E5M2>, vector<32xf4E2M1FN>, vector<4xf32>
  vector.store %d, %out[%t, %c0] : memref<64x4xf32>, vector<4xf32>
  return
}
