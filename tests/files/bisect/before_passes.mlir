// A dump from before a pass shows what the pass before that one did.
// RUN: bisect %s
// EXIT: 1
// OUT: wrong after Broken (line 25)
// -----// IR Dump Before Fine (fine) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 4 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = arith.muli %x, %by : i32
  memref.store %y, %m[%c0] : memref<1xi32>
  return
}

// -----// IR Dump Before Broken (broken) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 4 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = arith.muli %x, %by : i32
  memref.store %y, %m[%c0] : memref<1xi32>
  return
}

// -----// IR Dump Before Innocent (innocent) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 5 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = arith.muli %x, %by : i32
  memref.store %y, %m[%c0] : memref<1xi32>
  return
}

