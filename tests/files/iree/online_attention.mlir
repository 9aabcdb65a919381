// Attention that goes on from a running maximum and sum. The values are NumPy's, for these formulas:
//   s = q @ k.T * scale, new_max = max(max, s), p = exp(s - new_max), decay = exp(max - new_max),
//   new_sum = decay * sum + p.sum(), new_output = decay * output + p @ v
#maps = [affine_map<(m, k1, k2, n) -> (m, k1)>, affine_map<(m, k1, k2, n) -> (k2, k1)>,
         affine_map<(m, k1, k2, n) -> (k2, n)>, affine_map<(m, k1, k2, n) -> ()>, affine_map<(m, k1, k2, n) -> (m, n)>,
         affine_map<(m, k1, k2, n) -> (m)>, affine_map<(m, k1, k2, n) -> (m)>]
!rows = tensor<2x2xf32>
!keys = tensor<3x2xf32>
!totals = tensor<2xf32>

// RUN: run %s -e base_e --rtol 1e-5 --expect 'ret0=2x2xf32=5.182019 0.8771565 4.205284 7.71169'
// RUN: run %s -e base_e --rtol 1e-5 --expect 'ret1=2xf32=1.5 2' --expect 'ret2=2xf32=2.326768 1.960832'
func.func @base_e() -> (!rows, !totals, !totals) {
  %query = arith.constant dense<[[1.0, 0.0], [0.5, -1.0]]> : !rows
  %key = arith.constant dense<[[1.0, 2.0], [0.0, -1.0], [3.0, 1.0]]> : !keys
  %value = arith.constant dense<[[1.0, 10.0], [2.0, 20.0], [4.0, -8.0]]> : !keys
  %scale = arith.constant 0.5 : f32
  %output = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !rows
  %max = arith.constant dense<[0.5, 2.0]> : !totals
  %sum = arith.constant dense<[2.0, 1.5]> : !totals
  %0:3 = iree_linalg_ext.online_attention <decomposition_config = {use_exp2 = false}, indexing_maps = #maps>
    ins(%query, %key, %value, %scale : !rows, !keys, !keys, f32) outs(%output, %max, %sum : !rows, !totals, !totals) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> !rows, !totals, !totals
  return %0#0, %0#1, %0#2 : !rows, !totals, !totals
}

// By default, the scores and the maximum are scaled by log2(e), and exp2 stands for exp.
// RUN: run %s -e base_two --rtol 1e-5 --expect 'ret0=2x2xf32=5.129693 0.772505 5.226478 10.85647'
// RUN: run %s -e base_two --rtol 1e-5 --expect 'ret1=2xf32=2.164043 2' --expect 'ret2=2xf32=2.222117 2.351278'
func.func @base_two() -> (!rows, !totals, !totals) {
  %query = arith.constant dense<[[1.0, 0.0], [0.5, -1.0]]> : !rows
  %key = arith.constant dense<[[1.0, 2.0], [0.0, -1.0], [3.0, 1.0]]> : !keys
  %value = arith.constant dense<[[1.0, 10.0], [2.0, 20.0], [4.0, -8.0]]> : !keys
  %scale = arith.constant 0.5 : f32
  %output = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !rows
  %max = arith.constant dense<[0.5, 2.0]> : !totals
  %sum = arith.constant dense<[2.0, 1.5]> : !totals
  %0:3 = iree_linalg_ext.online_attention <indexing_maps = #maps>
    ins(%query, %key, %value, %scale : !rows, !keys, !keys, f32) outs(%output, %max, %sum : !rows, !totals, !totals) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> !rows, !totals, !totals
  return %0#0, %0#1, %0#2 : !rows, !totals, !totals
}
