// A size or a padding that comes out negative is a fault, so guessed sizes leave room for it.
// RUN: run %s -e correlate --input 0=2xf32=1 --input 1=5xf32=1
// EXIT: 1
// ERR: `tensor.empty` has a negative size, -2
// RUN: run %s -e correlate
// OUT: ret0: 60xf32
func.func @correlate(%signal: tensor<?xf32>, %window: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %length = tensor.dim %signal, %c0 : tensor<?xf32>
  %width = tensor.dim %window, %c0 : tensor<?xf32>
  %size = affine.apply affine_map<()[n, k] -> (n - k + 1)>()[%length, %width]
  %empty = tensor.empty(%size) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %r = linalg.conv_1d ins(%signal, %window : tensor<?xf32>, tensor<?xf32>) outs(%zeros : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// RUN: run %s -e pad_like --input 0=5xf32=1 --input 1=2xf32=1
// EXIT: 1
// ERR: `tensor.pad` has a negative padding, -3
// RUN: run %s -e pad_like
// ERR: chose 5xf32 for %short, 64xf32 for %long
func.func @pad_like(%short: tensor<?xf32>, %long: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %from = tensor.dim %short, %c0 : tensor<?xf32>
  %to = tensor.dim %long, %c0 : tensor<?xf32>
  %missing = arith.subi %to, %from : index
  %r = tensor.pad %short low[0] high[%missing] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}

// RUN: run %s -e returned --input 0=i32=-2
// EXIT: 1
// ERR: `tensor.splat` has a negative size, -2
func.func @returned(%n: i32) -> tensor<3x?xi32> {
  %size = arith.index_cast %n : i32 to index
  %r = tensor.splat %n[%size] : tensor<3x?xi32>
  return %r : tensor<3x?xi32>
}
