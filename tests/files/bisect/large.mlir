// A large kernel's dumps run from the last back to a right one, over one that cannot run.
// RUN: bisect %s
// EXIT: 1
// OUT: wrong after Broken
// OUT: and right after Mends
// OUT: no dump before the last right one ran
// -----// IR Dump After First (first) //----- //
func.func @scale(%m: memref<2000000xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 4 : i32
  %x = memref.load %m[%c0] : memref<2000000xi32>
  %y = arith.muli %x, %by : i32
  memref.store %y, %m[%c0] : memref<2000000xi32>
  return
}

// -----// IR Dump After Slips: slips{a=1} //----- //
func.func @scale(%m: memref<2000000xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 4 : i32
  %x = memref.load %m[%c0] : memref<2000000xi32>
  %y = arith.addi %x, %by : i32
  memref.store %y, %m[%c0] : memref<2000000xi32>
  return
}

// -----// IR Dump After Mends (mends) //----- //
func.func @scale(%m: memref<2000000xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 2 : i32
  %x = memref.load %m[%c0] : memref<2000000xi32>
  %y = arith.shli %x, %by : i32
  memref.store %y, %m[%c0] : memref<2000000xi32>
  return
}

// -----// IR Dump After Exotic (exotic) //----- //
func.func @scale(%m: memref<2000000xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 2 : i32
  %x = memref.load %m[%c0] : memref<2000000xi32>
  %y = exotic.shift %x, %by : i32
  memref.store %y, %m[%c0] : memref<2000000xi32>
  return
}

// -----// IR Dump After Broken (broken) //----- //
func.func @scale(%m: memref<2000000xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 3 : i32
  %x = memref.load %m[%c0] : memref<2000000xi32>
  %y = arith.shli %x, %by : i32
  memref.store %y, %m[%c0] : memref<2000000xi32>
  return
}
