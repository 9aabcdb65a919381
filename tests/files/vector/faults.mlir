// What is wrong with a vector op is reported at that op.
// RUN: run %s -e claims_bounds
// EXIT: 1
// ERR: index 4 is out of bounds for dimension 1, of size 4
// RUN: run %s -e stores_padding --block 1
// EXIT: 1
// ERR: uninitialized
// RUN: run %s -e slices_outside
// EXIT: 2
// ERR: does not lie there
// RUN: run %s -e wrong_kind
// EXIT: 2
// ERR: `xor` cannot reduce `f32`
// RUN: run %s -e scalable
// EXIT: 3
// ERR: scalable
func.func @claims_bounds(%memory: memref<2x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %row = vector.transfer_read %memory[%c0, %c1], %zero {in_bounds = [true]} : memref<2x4xf32>, vector<4xf32>
  return %row : vector<4xf32>
}
gpu.module @kernels {
  gpu.func @stores_padding(%in: memref<3xf32>, %out: memref<4xf32>) kernel {
    %c0 = arith.constant 0 : index
    %poison = ub.poison : f32
    %row = vector.transfer_read %in[%c0], %poison : memref<3xf32>, vector<4xf32>
    vector.store %row, %out[%c0] : memref<4xf32>, vector<4xf32>
    gpu.return
  }
}
func.func @slices_outside(%all: vector<4xf32>) -> vector<2xf32> {
  %part = vector.extract_strided_slice %all {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return %part : vector<2xf32>
}
func.func @wrong_kind(%all: vector<4xf32>) -> f32 {
  %total = vector.reduction <xor>, %all : vector<4xf32> into f32
  return %total : f32
}
func.func @scalable() {
  %steps = vector.step : vector<[4]xindex>
  return
}
