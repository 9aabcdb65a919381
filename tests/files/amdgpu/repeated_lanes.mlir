// Lane `l` holds `l % period` in B, and RDNA3 needs every 16 lanes to hold the same.
// RUN: run %s --target gfx1100 --subgroup-size 64 --block 64 --input 1=i64=16
// RUN: run %s --target gfx1100 --subgroup-size 64 --block 64 --input 1=i64=48
// EXIT: 1
// ERR: error[undefined-behavior]: lane 16 does not repeat the B of lane 0
func.func @main(%out: memref<64x4xi32>, %period: index) attributes {gpu.kernel} {
  %c0 = arith.constant 0 : index
  %lane = gpu.lane_id
  %rest = arith.remui %lane, %period : index
  %x = arith.index_cast %rest : index to i8
  %a = arith.constant dense<1> : vector<16xi8>
  %b = vector.broadcast %x : i8 to vector<16xi8>
  %c = arith.constant dense<0> : vector<4xi32>
  %d = amdgpu.wmma 16x16x16 %a * %b + %c : vector<16xi8>, vector<16xi8>, vector<4xi32>
  vector.store %d, %out[%lane, %c0] : memref<64x4xi32>, vector<4xi32>
  return
}
