// A fault that is mended is a note. The verdict is the one that stays, and a dump that cannot run blurs it.
// RUN: bisect %s --save %t/bug
// EXIT: 1
// OUT: scale: wrong after Broken (line 55), and right after Mends (line 35)
// OUT: 4 of 5 distinct dumps ran
// OUT: wrong after Slips (line 25) and mended after Mends (line 35)
// OUT: 1 dump could not run
// OUT: the fault may have entered in a dump just before, which could not run: Exotic
// OUT: 38 - %by = arith.constant 2 : i32
// OUT: 58 + %by = arith.constant 3 : i32
// ERR: after_passes.mlir:60:
// RUN: run %t/bug/good --backend sim
// RUN: run %t/bug/bad
// EXIT: 1
// -----// IR Dump After First (first) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 4 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = arith.muli %x, %by : i32
  memref.store %y, %m[%c0] : memref<1xi32>
  return
}

// -----// IR Dump After Slips: slips{a=1} //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 4 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = arith.addi %x, %by : i32
  memref.store %y, %m[%c0] : memref<1xi32>
  return
}

// -----// IR Dump After Mends (mends) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 2 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = arith.shli %x, %by : i32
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

// -----// IR Dump After Broken (broken) //----- //
func.func @scale(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %by = arith.constant 3 : i32
  %x = memref.load %m[%c0] : memref<1xi32>
  %y = arith.shli %x, %by : i32
  memref.store %y, %m[%c0] : memref<1xi32>
  return
}

Stack dump:
#0 0x00007f0000001000 main
