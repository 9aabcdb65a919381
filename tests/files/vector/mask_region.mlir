// The long form of `vector.mask`, with its terminator. The value is mlir-runner's.
// RUN: run %s
func.func @main() {
  %x = arith.constant dense<[1, 10, 100]> : vector<3xi32>
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %sum = vector.mask %mask {
    %0 = vector.reduction <add>, %x : vector<3xi32> into i32
    vector.yield %0 : i32
  } : vector<3xi1> -> i32
  vector.print %sum : i32
  // LINE: 101
  return
}
