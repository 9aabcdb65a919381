// The chip decides what the bytes of `fp8` mean.
// RUN: run %s --target gfx942
// OUT: packed 0xc84c0000, back 3
// RUN: run %s
// EXIT: 2
// ERR: takes the format of `fp8` from the chip
// RUN: run %s --target gfx950
// OUT: packed 0xc0440000, back 3
// RUN: run %s --target gfx950 -e gfx950
// OUT: scaled 12 -8, truncated 1.00098 65504, median 3
gpu.func @main() kernel {
  %x = arith.constant 3.0 : f32
  %y = arith.constant -2.0 : f32
  %zero = arith.constant 0 : i32
  %packed = rocdl.cvt.pk.fp8.f32 %x, %y -> %zero[true] : i32
  %back = rocdl.cvt.f32.fp8 %packed[2] : f32
  gpu.printf "packed %#x, back %g\n", %packed, %back : i32, f32
  gpu.return
}

gpu.func @gfx950() kernel {
  %x = arith.constant 3.0 : f32
  %y = arith.constant -2.0 : f32
  %one = arith.constant 1.0 : f32
  %four = arith.constant 4.0 : f32
  %zero = arith.constant 0 : i32
  %packed = rocdl.cvt.scalef32.pk.fp4.f32 %x, %y, %one -> %zero[1] : i32
  %pair = rocdl.cvt.scalef32.pk.f32.fp4 %packed[1], %four : vector<2xf32>
  %scaled:2 = vector.to_elements %pair : vector<2xf32>
  %nearly = arith.constant 1.0019 : f32
  %huge = arith.constant 1.0e9 : f32
  %halves = rocdl.cvt.pkrtz %nearly, %huge : vector<2xf16>
  %half:2 = vector.to_elements %halves : vector<2xf16>
  %median = rocdl.fmed3 %four, %y, %x : f32
  gpu.printf "scaled %g %g, truncated %g %g, median %g\n", %scaled#0, %scaled#1, %half#0, %half#1, %median
    : f32, f32, f16, f16, f32
  gpu.return
}
