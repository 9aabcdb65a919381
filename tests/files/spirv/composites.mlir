// Vectors, arrays and matrices as values.
// RUN: run %s
!floats = vector<4xf32>
func.func @main() {
  %x = spirv.Constant dense<[1.0, 2.0, 2.0]> : vector<3xf32>
  %y = spirv.Constant dense<[4.0, -2.0, 3.0]> : vector<3xf32>
  %w = spirv.Constant dense<[0.5, -1.0]> : vector<2xf32>
  %three = spirv.Constant 3.0 : f32
  %c1 = spirv.Constant 1 : i32
  %0 = spirv.Dot %x, %y : vector<3xf32> -> f32
  vector.print %0 : f32
  // LINE: 6
  %1 = spirv.GL.Length %x : vector<3xf32> -> f32
  vector.print %1 : f32
  // LINE: 3
  %2 = spirv.GL.Distance %x, %y : vector<3xf32>, vector<3xf32> -> f32
  vector.print %2 : f32
  // LINE: 5.09902
  %3 = spirv.GL.Normalize %x : vector<3xf32>
  vector.print %3 : vector<3xf32>
  // LINE: ( 0.333333, 0.666667, 0.666667 )
  %4 = spirv.GL.Cross %x, %y : vector<3xf32>
  vector.print %4 : vector<3xf32>
  // LINE: ( 10, 5, -10 )
  %5 = spirv.GL.Reflect %x, %y : vector<3xf32>
  vector.print %5 : vector<3xf32>
  // LINE: ( -47, 26, -34 )
  %6 = spirv.VectorTimesScalar %x, %three : (vector<3xf32>, f32) -> vector<3xf32>
  vector.print %6 : vector<3xf32>
  // LINE: ( 3, 6, 6 )
  %7 = spirv.CompositeConstruct %three, %x : (f32, vector<3xf32>) -> !floats
  vector.print %7 : !floats
  // LINE: ( 3, 1, 2, 2 )
  %8 = spirv.VectorShuffle [4 : i32, 0 : i32] %x, %w : vector<3xf32>, vector<2xf32> -> vector<2xf32>
  vector.print %8 : vector<2xf32>
  // LINE: ( -1, 1 )
  %9 = spirv.VectorShuffle [0xFFFFFFFF : i32, 3 : i32] %x, %w : vector<3xf32>, vector<2xf32> -> vector<2xf32>
  %10 = spirv.CompositeExtract %9[1 : i32] : vector<2xf32>
  vector.print %10 : f32
  // LINE: 0.5
  %11 = spirv.VectorExtractDynamic %y[%c1] : vector<3xf32>, i32
  vector.print %11 : f32
  // LINE: -2
  %12 = spirv.VectorInsertDynamic %three, %x[%c1] : vector<3xf32>, i32
  vector.print %12 : vector<3xf32>
  // LINE: ( 1, 3, 2 )
  %13 = spirv.CompositeConstruct %x, %y : (vector<3xf32>, vector<3xf32>) -> !spirv.matrix<2 x vector<3xf32>>
  %14 = spirv.MatrixTimesVector %13, %w : !spirv.matrix<2 x vector<3xf32>>, vector<2xf32> -> vector<3xf32>
  vector.print %14 : vector<3xf32>
  // LINE: ( -3.5, 3, -2 )
  %15 = spirv.VectorTimesMatrix %y, %13 : vector<3xf32>, !spirv.matrix<2 x vector<3xf32>> -> vector<2xf32>
  vector.print %15 : vector<2xf32>
  // LINE: ( 6, 29 )
  %16 = spirv.MatrixTimesScalar %13, %three : !spirv.matrix<2 x vector<3xf32>>, f32
  %17 = spirv.CompositeInsert %three, %16[0 : i32, 2 : i32] : f32 into !spirv.matrix<2 x vector<3xf32>>
  %18 = spirv.Transpose %17 : !spirv.matrix<2 x vector<3xf32>> -> !spirv.matrix<3 x vector<2xf32>>
  %19 = spirv.MatrixTimesMatrix %18, %13 : !spirv.matrix<3 x vector<2xf32>>, !spirv.matrix<2 x vector<3xf32>> -> !spirv.matrix<2 x vector<2xf32>>
  %20 = spirv.CompositeExtract %19[1 : i32] : !spirv.matrix<2 x vector<2xf32>>
  vector.print %20 : vector<2xf32>
  // LINE: ( 9, 87 )
  %21 = spirv.OuterProduct %x, %w : vector<3xf32>, vector<2xf32> -> !spirv.matrix<2 x vector<3xf32>>
  %22 = spirv.CompositeExtract %21[1 : i32] : !spirv.matrix<2 x vector<3xf32>>
  vector.print %22 : vector<3xf32>
  // LINE: ( -1, -2, -2 )
  %23 = spirv.Constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
  %24 = spirv.CompositeExtract %23[1 : i32, 0 : i32] : !spirv.array<2 x !spirv.array<3 x i32>>
  vector.print %24 : i32
  // LINE: 4
  %25 = spirv.EXT.ConstantCompositeReplicate [7 : i32] : !spirv.array<2 x !spirv.array<3 x i32>>
  %26 = spirv.CompositeExtract %25[1 : i32, 2 : i32] : !spirv.array<2 x !spirv.array<3 x i32>>
  vector.print %26 : i32
  // LINE: 7
  %27 = spirv.Constant [dense<1.0> : vector<2xf32>, dense<[2.0, 3.0]> : vector<2xf32>] : !spirv.array<2 x vector<2xf32>>
  %28 = spirv.CompositeExtract %27[1 : i32] : !spirv.array<2 x vector<2xf32>>
  vector.print %28 : vector<2xf32>
  // LINE: ( 2, 3 )
  %29 = spirv.Undef : !spirv.array<2 x vector<2xf32>>
  %30 = spirv.CompositeInsert %w, %29[0 : i32] : vector<2xf32> into !spirv.array<2 x vector<2xf32>>
  %31 = spirv.CompositeExtract %30[0 : i32] : !spirv.array<2 x vector<2xf32>>
  vector.print %31 : vector<2xf32>
  // LINE: ( 0.5, -1 )
  return
}
