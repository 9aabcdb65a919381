// RUN: run %s -e holds
// RUN: run %s -e beyond_atol
// EXIT: 1
// ERR: element [1] is 2, where 2.00024414 is expected
// RUN: run %s -e signed_zero
// EXIT: 1
// ERR: element [0] is -0, where 0 is expected
// RUN: run %s -e infinity
// EXIT: 1
// ERR: where inf is expected
// RUN: run %s -e one_false
// EXIT: 1
// ERR: element [1, 0] is not true
// RUN: run %s -e not_false
// EXIT: 1
// ERR: this is not false
// RUN: run %s -e bad_status
// EXIT: 1
// ERR: the device is lost
func.func @holds() {
  %a = arith.constant dense<[1.0, 2.0, 0x7FC00000, 0x7F800000]> : tensor<4xf32>
  %b = arith.constant dense<[1.00005, 2.0, 0xFFC00000, 0x7F800000]> : tensor<4xf32>
  check.expect_almost_eq(%a, %b) : tensor<4xf32>
  check.expect_eq(%a, %a) : tensor<4xf32>
  %large = arith.constant dense<[100.0, 200.0]> : tensor<2xf16>
  check.expect_almost_eq_const(%large, dense<[101.0, 202.0]> : tensor<2xf16>, atol 0.0, rtol 1.0e-2) : tensor<2xf16>
  %ints = arith.constant dense<[1, -3]> : tensor<2xi32>
  check.expect_all_true(%ints) : tensor<2xi32>
  %zero = arith.constant 0 : i32
  check.expect_false(%zero) : i32
  util.status.check_ok %zero
  return
}
func.func @beyond_atol() {
  %a = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  check.expect_almost_eq_const(%a, dense<[1.0, 2.000244140625]> : tensor<2xf32>) : tensor<2xf32>
  return
}
func.func @signed_zero() {
  %a = arith.constant dense<-0.0> : tensor<1xf32>
  check.expect_eq_const(%a, dense<0.0> : tensor<1xf32>) : tensor<1xf32>
  return
}
func.func @infinity() {
  %a = arith.constant dense<1.0> : tensor<1xf32>
  check.expect_almost_eq_const(%a, dense<0x7F800000> : tensor<1xf32>, rtol 1.0) : tensor<1xf32>
  return
}
func.func @one_false() {
  %a = arith.constant dense<[[1, 1], [0, 1]]> : tensor<2x2xi8>
  check.expect_all_true(%a) : tensor<2x2xi8>
  return
}
func.func @not_false() {
  %two = arith.constant 2 : i32
  check.expect_false(%two) : i32
  return
}
func.func @bad_status() {
  %status = arith.constant 13 : i32
  util.status.check_ok %status, "the device is lost"
  return
}
