// AMD's dot products, conversions and elementary functions. The values are NumPy's, with ml_dtypes for small floats.
gpu.module @kernels {
// RUN: run %s -e integer_dots --block 1 --target gfx942
gpu.func @integer_dots() kernel {
  %x = arith.constant 0xF27F8103 : i32
  %y = arith.constant 0x85FE7A09 : i32
  %x16 = llvm.bitcast %x : i32 to vector<2xi16>
  %y16 = llvm.bitcast %y : i32 to vector<2xi16>
  %sum = arith.constant 1000 : i32
  %0 = rocdl.sdot2 %x16, %y16, %sum : (vector<2xi16>, vector<2xi16>, i32) -> i32
  vector.print %0 : i32
  // LINE: -907636731
  %1 = rocdl.udot2 %x16, %y16, %sum : (vector<2xi16>, vector<2xi16>, i32) -> i32
  vector.print %1 : i32
  // LINE: -1133735931
  %2 = rocdl.udot4 %x, %y, %sum : (i32, i32, i32) -> i32
  vector.print %2 : i32
  // LINE: 81209
  %3 = rocdl.sdot8 %x, %y, %sum : (i32, i32, i32) -> i32
  vector.print %3 : i32
  // LINE: 930
  %4 = rocdl.udot8 %x, %y, %sum : (i32, i32, i32) -> i32
  vector.print %4 : i32
  // LINE: 1538
  gpu.return
}

// RUN: run %s -e mixed_dots --block 1 --target gfx1201
gpu.func @mixed_dots() kernel {
  %x = arith.constant 0xF27F8103 : i32
  %y = arith.constant 0x85FE7A09 : i32
  %sum = arith.constant 1000 : i32
  %0 = rocdl.sudot4 %x, %y, %sum <signA = true> : (i32, i32, i32) -> i32
  vector.print %0 : i32
  // LINE: 15929
  %1 = rocdl.sudot8 %x, %y, %sum <signB = true> : (i32, i32, i32) -> i32
  vector.print %1 : i32
  // LINE: 882

  %start = arith.constant 0.5 : f32
  %a = arith.constant dense<[1.5, -2.0]> : vector<2xbf16>
  %b = arith.constant dense<[4.0, 10.0]> : vector<2xbf16>
  %2 = rocdl.fdot2.f32.bf16 %a, %b, %start : (vector<2xbf16>, vector<2xbf16>, f32) -> f32
  vector.print %2 : f32
  // LINE: -13.5
  %fp8 = arith.constant 0xC4385A40 : i32
  %bf8 = arith.constant 0x3CC04438 : i32
  %3 = rocdl.dot4.f32.fp8.bf8 %fp8, %bf8, %start : (i32, i32, f32) -> f32
  vector.print %3 : f32
  // LINE: 76.5
  gpu.return
}

// RUN: run %s -e conversions --block 1 --target gfx950
gpu.func @conversions() kernel {
  %packed = arith.constant 0xC4385A40 : i32
  %four = arith.constant 4.0 : f32
  %0 = rocdl.cvt.pk.f32.fp8 %packed[true] : vector<2xf32>
  vector.print %0 : vector<2xf32>
  // LINE: ( 1, -3 )
  %1 = rocdl.cvt.pk.f32.bf8 %packed[false] : vector<2xf32>
  vector.print %1 : vector<2xf32>
  // LINE: ( 2, 192 )
  %2 = rocdl.cvt.scalef32.f32.fp8 %packed[1], %four : f32
  vector.print %2 : f32
  // LINE: 80

  // The upper half of the word is kept: the result is 0xC438BA43.
  %x = arith.constant 3.3 : f32
  %y = arith.constant -0.7 : f32
  %3 = rocdl.cvt.pk.bf8.f32 %x, %y -> %packed[false] : i32
  vector.print %3 : i32
  // LINE: -1002915261

  // Elements 5 and 10 of the 32 straddle two words.
  %sixes = arith.constant dense<[0x12345678, 0x9ABCDEF0, 0x0FEDCBA9, 0x87654321, 0x13579BDF, 0x2468ACE0]>
    : vector<6xi32>
  %wide = rocdl.cvt.scalef32.pk32.f32.fp6 %sixes, %four : vector<32xf32>
  %4 = vector.shuffle %wide, %wide [0, 5, 10, 31] : vector<32xf32>, vector<32xf32>
  vector.print %4 : vector<4xf32>
  // LINE: ( -16, 0, 18, 4.5 )
  gpu.return
}

// `rocdl.log` is to base 2.
// RUN: run %s -e functions --block 1 --target gfx1250
gpu.func @functions() kernel {
  %x = arith.constant 0.25 : f32
  %0 = rocdl.rcp %x f32 -> f32
  vector.print %0 : f32
  // LINE: 4
  %1 = rocdl.rsq %x f32 -> f32
  vector.print %1 : f32
  // LINE: 2
  %2 = rocdl.sqrt %x f32 -> f32
  vector.print %2 : f32
  // LINE: 0.5
  %3 = rocdl.exp2 %x f32 -> f32
  vector.print %3 : f32
  // LINE: 1.18921
  %4 = rocdl.log %x f32 -> f32
  vector.print %4 : f32
  // LINE: -2
  %5 = rocdl.tanh %x f32 -> f32
  vector.print %5 : f32
  // LINE: 0.244919
  gpu.return
}
}
