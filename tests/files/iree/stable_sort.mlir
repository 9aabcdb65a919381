// Equal keys keep their order, though the comparator is strict.
// RUN: run %s --input '0=4xi32=2 1 2 1' --input '1=4xi32=0 1 2 3' --expect '1=4xi32=1 3 0 2'
func.func @main(%keys: memref<4xi32>, %values: memref<4xi32>) {
  "iree_linalg_ext.sort"(%keys, %values) <{dimension = 0 : i64, is_stable = true, operandSegmentSizes = array<i32: 0, 2>}> ({
  ^bb0(%a: i32, %b: i32, %x: i32, %y: i32):
    %is_less = arith.cmpi slt, %a, %b : i32
    iree_linalg_ext.yield %is_less : i1
  }) : (memref<4xi32>, memref<4xi32>) -> ()
  return
}
