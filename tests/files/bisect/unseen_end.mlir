// With no fault found, a last dump that cannot run is no clean bill. One that is cut off is left out.
// RUN: bisect %s
// EXIT: 3
// OUT: right after Fine (line 7), and unknown from there
// ERR: the dump after Crashes (line 27) is cut off
// ERR: the last dump of scale cannot run
// -----// IR Dump After Fine (fine) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 4 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = arith.muli %x, %by : i32
  memref.store %y, %m[%c0] : memref<1xi32>
  return
}

// -----// IR Dump After Exotic (exotic) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 2 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = exotic.shift %x, %by : i32
  memref.store %y, %m[%c0] : memref<1xi32>
  return
}

// -----// IR Dump After Crashes (crashes) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 4 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
