// SIM-ONLY: WGSL has no 4-bit floats
// RUN: run %s -e precisions --expect '0=4xf32=1.00048828125 3 2 5' --expect '1=4xf32=1 3 2 5' --atol 0 --rtol 0
// RUN: run %s -e scaled --expect '0=4xf32=7 20 -2 -2' --expect '1=4xf32=0.5 3 -6 2'
tt.func @precisions(%exact: !tt.ptr<f32>, %truncated: !tt.ptr<f32>) {
  %a = arith.constant dense<[[1.00048828125, 2.0], [2.0, 4.0]]> : tensor<2x2xf32>
  %b = arith.constant dense<[[1.0, 0.0], [0.0, 1.0]]> : tensor<2x2xf32>
  %c = arith.constant dense<[[0.0, 1.0], [0.0, 1.0]]> : tensor<2x2xf32>
  %d = tt.dot %a, %b, %c : tensor<2x2xf32> * tensor<2x2xf32> -> tensor<2x2xf32>
  %d_flat = tt.reshape %d : tensor<2x2xf32> -> tensor<4xf32>
  tt.call @store(%d_flat, %exact) : (tensor<4xf32>, !tt.ptr<f32>) -> ()
  %e = tt.dot %a, %b, %c, inputPrecision = tf32 : tensor<2x2xf32> * tensor<2x2xf32> -> tensor<2x2xf32>
  %e_flat = tt.reshape %e : tensor<2x2xf32> -> tensor<4xf32>
  tt.call @store(%e_flat, %truncated) : (tensor<4xf32>, !tt.ptr<f32>) -> ()
  tt.return
}

// The bytes hold [[0.5, 3], [-6, 2]], and the scales of the rows are 2 and 1.
tt.func @scaled(%product: !tt.ptr<f32>, %widened: !tt.ptr<f32>) {
  %a = arith.constant dense<[[0x51], [0x4F]]> : tensor<2x1xi8>
  %scales = arith.constant dense<[[128], [127]]> : tensor<2x1xi8>
  %b = arith.constant dense<[[1.0, 2.0], [1.0, 3.0]]> : tensor<2x2xbf16>
  %c = arith.constant dense<[[0.0, 0.0], [2.0, 4.0]]> : tensor<2x2xf32>
  %d = tt.dot_scaled %a scale %scales, %b, %c lhs = e2m1 rhs = bf16 {fastMath = false} : tensor<2x1xi8>, tensor<2x1xi8> * tensor<2x2xbf16> -> tensor<2x2xf32>
  %d_flat = tt.reshape %d : tensor<2x2xf32> -> tensor<4xf32>
  tt.call @store(%d_flat, %product) : (tensor<4xf32>, !tt.ptr<f32>) -> ()
  %halves = ttg.fp4_to_fp %a {axis = 1 : i32} : tensor<2x1xi8> -> tensor<2x2xf16>
  %w = arith.extf %halves : tensor<2x2xf16> to tensor<2x2xf32>
  %w_flat = tt.reshape %w : tensor<2x2xf32> -> tensor<4xf32>
  tt.call @store(%w_flat, %widened) : (tensor<4xf32>, !tt.ptr<f32>) -> ()
  tt.return
}

tt.func private @store(%values: tensor<4xf32>, %out: !tt.ptr<f32>) {
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %bases = tt.splat %out : !tt.ptr<f32> -> tensor<4x!tt.ptr<f32>>
  %pointers = tt.addptr %bases, %range : tensor<4x!tt.ptr<f32>>, tensor<4xi32>
  tt.store %pointers, %values : tensor<4x!tt.ptr<f32>>
  tt.return
}
