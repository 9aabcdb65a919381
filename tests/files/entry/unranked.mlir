// RUN: run %s -e cast --input '0=2x2xi32=1 2 3 4' --expect ret0=i32=3
func.func @cast(%any: tensor<*xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %matrix = tensor.cast %any : tensor<*xi32> to tensor<?x2xi32>
  %x = tensor.extract %matrix[%c1, %c0] : tensor<?x2xi32>
  return %x : i32
}
