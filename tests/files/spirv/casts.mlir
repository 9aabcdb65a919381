// Conversions between numbers, and packing.
// RUN: run %s
!ints = vector<4xi32>
!floats = vector<4xf32>
func.func @main() {
  %x = spirv.Constant dense<[2.75, -2.75, 1.0007, 70000.0]> : !floats
  %a = spirv.Constant dense<[1, -1, 200, 300]> : !ints
  %0 = spirv.ConvertFToS %x : !floats to !ints
  vector.print %0 : !ints
  // LINE: ( 2, -2, 1, 70000 )
  %1 = spirv.GL.FAbs %x : !floats
  %2 = spirv.ConvertFToU %1 : !floats to !ints
  vector.print %2 : !ints
  // LINE: ( 2, 2, 1, 70000 )
  %3 = spirv.ConvertSToF %a : !ints to !floats
  vector.print %3 : !floats
  // LINE: ( 1, -1, 200, 300 )
  %4 = spirv.ConvertUToF %a : !ints to !floats
  vector.print %4 : !floats
  // LINE: ( 1, 4.29497e+09, 200, 300 )
  %5 = spirv.SConvert %a : !ints to vector<4xi8>
  vector.print %5 : vector<4xi8>
  // LINE: ( 1, -1, -56, 44 )
  %6 = spirv.SConvert %5 : vector<4xi8> to !ints
  vector.print %6 : !ints
  // LINE: ( 1, -1, -56, 44 )
  %7 = spirv.UConvert %5 : vector<4xi8> to !ints
  vector.print %7 : !ints
  // LINE: ( 1, 255, 200, 44 )
  %8 = spirv.SatConvertSToU %a : !ints to vector<4xi8>
  vector.print %8 : vector<4xi8>
  // LINE: ( 1, 0, -56, -1 )
  %9 = spirv.SatConvertUToS %a : !ints to vector<4xi8>
  vector.print %9 : vector<4xi8>
  // LINE: ( 1, 127, 127, 127 )
  %10 = spirv.FConvert %x : !floats to vector<4xf16>
  %11 = spirv.FConvert %10 : vector<4xf16> to !floats
  vector.print %11 : !floats
  // LINE: ( 2.75, -2.75, 1.00098, inf )
  %12 = spirv.FConvert %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : !floats to vector<4xf16>
  %13 = spirv.FConvert %12 : vector<4xf16> to !floats
  vector.print %13 : !floats
  // LINE: ( 2.75, -2.75, 1, 65504 )
  %14 = spirv.FConvert %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : !floats to vector<4xf16>
  %15 = spirv.FConvert %14 : vector<4xf16> to !floats
  vector.print %15 : !floats
  // LINE: ( 2.75, -2.75, 1.00098, inf )
  %16 = spirv.FConvert %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : !floats to vector<4xf16>
  %17 = spirv.FConvert %16 : vector<4xf16> to !floats
  vector.print %17 : !floats
  // LINE: ( 2.75, -2.75, 1, 65504 )
  %18 = spirv.INTEL.ConvertFToBF16 %x : !floats to vector<4xi16>
  %19 = spirv.INTEL.ConvertBF16ToF %18 : vector<4xi16> to !floats
  vector.print %19 : !floats
  // LINE: ( 2.75, -2.75, 1, 70144 )
  %raised_bits = spirv.INTEL.ConvertFToBF16 %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : !floats to vector<4xi16>
  %raised = spirv.INTEL.ConvertBF16ToF %raised_bits : vector<4xi16> to !floats
  vector.print %raised : !floats
  // LINE: ( 2.75, -2.75, 1.00781, 70144 )
  %20 = spirv.Bitcast %a : !ints to vector<2xi64>
  vector.print %20 : vector<2xi64>
  // LINE: ( -4294967295, 1288490189000 )
  %halves = spirv.Constant dense<[1.0, -2.0]> : vector<2xf32>
  %21 = spirv.GL.PackHalf2x16 %halves : vector<2xf32> -> i32
  vector.print %21 : i32
  // LINE: -1073726464
  %22 = spirv.GL.UnpackHalf2x16 %21 : i32 -> vector<2xf32>
  vector.print %22 : vector<2xf32>
  // LINE: ( 1, -2 )
  %signed = spirv.Constant dense<[0.25, -3.0, 1.0, -0.1]> : !floats
  %23 = spirv.GL.PackSnorm4x8 %signed : !floats -> i32
  vector.print %23 : i32
  // LINE: -209747680
  %24 = spirv.GL.UnpackSnorm4x8 %23 : i32 -> !floats
  vector.print %24 : !floats
  // LINE: ( 0.251969, -1, 1, -0.102362 )
  return
}
