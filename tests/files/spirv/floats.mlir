// Float arithmetic, and the extended instructions of GLSL and OpenCL.
// RUN: run %s
!ints = vector<4xi32>
!floats = vector<4xf32>
func.func @main() {
  %x = spirv.Constant dense<[2.5, -2.5, 0.75, -7.25]> : !floats
  %y = spirv.Constant dense<[2.0, 2.0, -0.5, -3.0]> : !floats
  %unit = spirv.Constant dense<[0.25, 0.5, 0.75, 0.125]> : !floats
  %large = spirv.Constant dense<[1.5, 2.0, 3.0, 10.0]> : !floats
  %0 = spirv.FAdd %x, %y : !floats
  vector.print %0 : !floats
  // LINE: ( 4.5, -0.5, 0.25, -10.25 )
  %1 = spirv.FSub %x, %y : !floats
  vector.print %1 : !floats
  // LINE: ( 0.5, -4.5, 1.25, -4.25 )
  %2 = spirv.FMul %x, %y : !floats
  vector.print %2 : !floats
  // LINE: ( 5, -5, -0.375, 21.75 )
  %3 = spirv.FDiv %x, %y : !floats
  vector.print %3 : !floats
  // LINE: ( 1.25, -1.25, -1.5, 2.41667 )
  %4 = spirv.FRem %x, %y : !floats
  vector.print %4 : !floats
  // LINE: ( 0.5, -0.5, 0.25, -1.25 )
  %5 = spirv.FMod %x, %y : !floats
  vector.print %5 : !floats
  // LINE: ( 0.5, 1.5, -0.25, -1.25 )
  %6 = spirv.CL.fmod %x, %y : !floats
  vector.print %6 : !floats
  // LINE: ( 0.5, -0.5, 0.25, -1.25 )
  %7 = spirv.CL.copysign %x, %y : !floats
  vector.print %7 : !floats
  // LINE: ( 2.5, 2.5, -0.75, -7.25 )
  %8 = spirv.CL.fdim %x, %y : !floats
  vector.print %8 : !floats
  // LINE: ( 0.5, 0, 1.25, 0 )
  %9 = spirv.CL.hypot %x, %y : !floats
  vector.print %9 : !floats
  // LINE: ( 3.20156, 3.20156, 0.901388, 7.84618 )
  %10 = spirv.GL.Atan2 %x, %y : !floats
  vector.print %10 : !floats
  // LINE: ( 0.896055, -0.896055, 2.1588, -1.96314 )
  %11 = spirv.CL.atan2 %x, %y : !floats
  vector.print %11 : !floats
  // LINE: ( 0.896055, -0.896055, 2.1588, -1.96314 )
  %12 = spirv.GL.Step %x, %y : !floats
  vector.print %12 : !floats
  // LINE: ( 0, 1, 0, 1 )
  %13 = spirv.GL.Pow %large, %y : !floats
  vector.print %13 : !floats
  // LINE: ( 2.25, 4, 0.57735, 0.001 )
  %14 = spirv.CL.pow %large, %y : !floats
  vector.print %14 : !floats
  // LINE: ( 2.25, 4, 0.57735, 0.001 )
  %holed = spirv.Constant dense<[0x7FC00000, 1.0, 1.0, -9.0]> : !floats
  %15 = spirv.GL.FMin %x, %holed : !floats
  vector.print %15 : !floats
  // LINE: ( 2.5, -2.5, 0.75, -9 )
  %16 = spirv.GL.NMin %x, %holed : !floats
  vector.print %16 : !floats
  // LINE: ( 2.5, -2.5, 0.75, -9 )
  %17 = spirv.CL.fmin %x, %holed : !floats
  vector.print %17 : !floats
  // LINE: ( 2.5, -2.5, 0.75, -9 )
  %18 = spirv.GL.FMax %x, %holed : !floats
  vector.print %18 : !floats
  // LINE: ( 2.5, 1, 1, -7.25 )
  %19 = spirv.GL.NMax %x, %holed : !floats
  vector.print %19 : !floats
  // LINE: ( 2.5, 1, 1, -7.25 )
  %20 = spirv.CL.fmax %x, %holed : !floats
  vector.print %20 : !floats
  // LINE: ( 2.5, 1, 1, -7.25 )
  %21 = spirv.FNegate %x : !floats
  vector.print %21 : !floats
  // LINE: ( -2.5, 2.5, -0.75, 7.25 )
  %22 = spirv.GL.FAbs %x : !floats
  vector.print %22 : !floats
  // LINE: ( 2.5, 2.5, 0.75, 7.25 )
  %23 = spirv.CL.fabs %x : !floats
  vector.print %23 : !floats
  // LINE: ( 2.5, 2.5, 0.75, 7.25 )
  %24 = spirv.GL.Ceil %x : !floats
  vector.print %24 : !floats
  // LINE: ( 3, -2, 1, -7 )
  %25 = spirv.CL.ceil %x : !floats
  vector.print %25 : !floats
  // LINE: ( 3, -2, 1, -7 )
  %26 = spirv.GL.Floor %x : !floats
  vector.print %26 : !floats
  // LINE: ( 2, -3, 0, -8 )
  %27 = spirv.CL.floor %x : !floats
  vector.print %27 : !floats
  // LINE: ( 2, -3, 0, -8 )
  %28 = spirv.GL.Trunc %x : !floats
  vector.print %28 : !floats
  // LINE: ( 2, -2, 0, -7 )
  %29 = spirv.CL.trunc %x : !floats
  vector.print %29 : !floats
  // LINE: ( 2, -2, 0, -7 )
  %30 = spirv.GL.Round %x : !floats
  vector.print %30 : !floats
  // LINE: ( 2, -2, 1, -7 )
  %31 = spirv.GL.RoundEven %x : !floats
  vector.print %31 : !floats
  // LINE: ( 2, -2, 1, -7 )
  %32 = spirv.CL.rint %x : !floats
  vector.print %32 : !floats
  // LINE: ( 2, -2, 1, -7 )
  %33 = spirv.CL.round %x : !floats
  vector.print %33 : !floats
  // LINE: ( 3, -3, 1, -7 )
  %34 = spirv.GL.FSign %x : !floats
  vector.print %34 : !floats
  // LINE: ( 1, -1, 1, -1 )
  %35 = spirv.GL.Fract %x : !floats
  vector.print %35 : !floats
  // LINE: ( 0.5, 0.5, 0.75, 0.75 )
  %36 = spirv.GL.Radians %x : !floats
  vector.print %36 : !floats
  // LINE: ( 0.0436332, -0.0436332, 0.01309, -0.126536 )
  %37 = spirv.GL.Degrees %x : !floats
  vector.print %37 : !floats
  // LINE: ( 143.239, -143.239, 42.9718, -415.394 )
  %38 = spirv.CL.cbrt %x : !floats
  vector.print %38 : !floats
  // LINE: ( 1.35721, -1.35721, 0.90856, -1.93544 )
  %39 = spirv.GL.Sqrt %unit : !floats
  vector.print %39 : !floats
  // LINE: ( 0.5, 0.707107, 0.866025, 0.353553 )
  %40 = spirv.CL.sqrt %unit : !floats
  vector.print %40 : !floats
  // LINE: ( 0.5, 0.707107, 0.866025, 0.353553 )
  %41 = spirv.GL.Exp %unit : !floats
  vector.print %41 : !floats
  // LINE: ( 1.28403, 1.64872, 2.117, 1.13315 )
  %42 = spirv.CL.exp %unit : !floats
  vector.print %42 : !floats
  // LINE: ( 1.28403, 1.64872, 2.117, 1.13315 )
  %43 = spirv.GL.Exp2 %unit : !floats
  vector.print %43 : !floats
  // LINE: ( 1.18921, 1.41421, 1.68179, 1.09051 )
  %44 = spirv.CL.exp2 %unit : !floats
  vector.print %44 : !floats
  // LINE: ( 1.18921, 1.41421, 1.68179, 1.09051 )
  %45 = spirv.GL.Log %unit : !floats
  vector.print %45 : !floats
  // LINE: ( -1.38629, -0.693147, -0.287682, -2.07944 )
  %46 = spirv.CL.log %unit : !floats
  vector.print %46 : !floats
  // LINE: ( -1.38629, -0.693147, -0.287682, -2.07944 )
  %47 = spirv.GL.Log2 %unit : !floats
  vector.print %47 : !floats
  // LINE: ( -2, -1, -0.415038, -3 )
  %48 = spirv.CL.log2 %unit : !floats
  vector.print %48 : !floats
  // LINE: ( -2, -1, -0.415038, -3 )
  %49 = spirv.GL.Sin %unit : !floats
  vector.print %49 : !floats
  // LINE: ( 0.247404, 0.479426, 0.681639, 0.124675 )
  %50 = spirv.CL.sin %unit : !floats
  vector.print %50 : !floats
  // LINE: ( 0.247404, 0.479426, 0.681639, 0.124675 )
  %51 = spirv.GL.Cos %unit : !floats
  vector.print %51 : !floats
  // LINE: ( 0.968912, 0.877583, 0.731689, 0.992198 )
  %52 = spirv.CL.cos %unit : !floats
  vector.print %52 : !floats
  // LINE: ( 0.968912, 0.877583, 0.731689, 0.992198 )
  %53 = spirv.GL.Tan %unit : !floats
  vector.print %53 : !floats
  // LINE: ( 0.255342, 0.546302, 0.931596, 0.125655 )
  %54 = spirv.CL.tan %unit : !floats
  vector.print %54 : !floats
  // LINE: ( 0.255342, 0.546302, 0.931596, 0.125655 )
  %55 = spirv.GL.Asin %unit : !floats
  vector.print %55 : !floats
  // LINE: ( 0.25268, 0.523599, 0.848062, 0.125328 )
  %56 = spirv.CL.asin %unit : !floats
  vector.print %56 : !floats
  // LINE: ( 0.25268, 0.523599, 0.848062, 0.125328 )
  %57 = spirv.GL.Acos %unit : !floats
  vector.print %57 : !floats
  // LINE: ( 1.31812, 1.0472, 0.722734, 1.44547 )
  %58 = spirv.CL.acos %unit : !floats
  vector.print %58 : !floats
  // LINE: ( 1.31812, 1.0472, 0.722734, 1.44547 )
  %59 = spirv.GL.Atan %unit : !floats
  vector.print %59 : !floats
  // LINE: ( 0.244979, 0.463648, 0.643501, 0.124355 )
  %60 = spirv.CL.atan %unit : !floats
  vector.print %60 : !floats
  // LINE: ( 0.244979, 0.463648, 0.643501, 0.124355 )
  %61 = spirv.GL.Sinh %unit : !floats
  vector.print %61 : !floats
  // LINE: ( 0.252612, 0.521095, 0.822317, 0.125326 )
  %62 = spirv.CL.sinh %unit : !floats
  vector.print %62 : !floats
  // LINE: ( 0.252612, 0.521095, 0.822317, 0.125326 )
  %63 = spirv.GL.Cosh %unit : !floats
  vector.print %63 : !floats
  // LINE: ( 1.03141, 1.12763, 1.29468, 1.00782 )
  %64 = spirv.CL.cosh %unit : !floats
  vector.print %64 : !floats
  // LINE: ( 1.03141, 1.12763, 1.29468, 1.00782 )
  %65 = spirv.GL.Tanh %unit : !floats
  vector.print %65 : !floats
  // LINE: ( 0.244919, 0.462117, 0.635149, 0.124353 )
  %66 = spirv.CL.tanh %unit : !floats
  vector.print %66 : !floats
  // LINE: ( 0.244919, 0.462117, 0.635149, 0.124353 )
  %67 = spirv.GL.Asinh %unit : !floats
  vector.print %67 : !floats
  // LINE: ( 0.247466, 0.481212, 0.693147, 0.124677 )
  %68 = spirv.CL.asinh %unit : !floats
  vector.print %68 : !floats
  // LINE: ( 0.247466, 0.481212, 0.693147, 0.124677 )
  %69 = spirv.GL.Acosh %large : !floats
  vector.print %69 : !floats
  // LINE: ( 0.962424, 1.31696, 1.76275, 2.99322 )
  %70 = spirv.CL.acosh %large : !floats
  vector.print %70 : !floats
  // LINE: ( 0.962424, 1.31696, 1.76275, 2.99322 )
  %71 = spirv.GL.Atanh %unit : !floats
  vector.print %71 : !floats
  // LINE: ( 0.255413, 0.549306, 0.972955, 0.125657 )
  %72 = spirv.CL.atanh %unit : !floats
  vector.print %72 : !floats
  // LINE: ( 0.255413, 0.549306, 0.972955, 0.125657 )
  %73 = spirv.GL.InverseSqrt %unit : !floats
  vector.print %73 : !floats
  // LINE: ( 2, 1.41421, 1.1547, 2.82843 )
  %74 = spirv.CL.rsqrt %unit : !floats
  vector.print %74 : !floats
  // LINE: ( 2, 1.41421, 1.1547, 2.82843 )
  %75 = spirv.CL.exp10 %unit : !floats
  vector.print %75 : !floats
  // LINE: ( 1.77828, 3.16228, 5.62341, 1.33352 )
  %76 = spirv.CL.expm1 %unit : !floats
  vector.print %76 : !floats
  // LINE: ( 0.284025, 0.648721, 1.117, 0.133148 )
  %77 = spirv.CL.log10 %unit : !floats
  vector.print %77 : !floats
  // LINE: ( -0.60206, -0.30103, -0.124939, -0.90309 )
  %78 = spirv.CL.log1p %unit : !floats
  vector.print %78 : !floats
  // LINE: ( 0.223144, 0.405465, 0.559616, 0.117783 )
  %79 = spirv.CL.erf %unit : !floats
  vector.print %79 : !floats
  // LINE: ( 0.276326, 0.5205, 0.711156, 0.140316 )
  %80 = spirv.CL.erfc %unit : !floats
  vector.print %80 : !floats
  // LINE: ( 0.723674, 0.4795, 0.288844, 0.859684 )
  %81 = spirv.GL.Fma %x, %y, %unit : !floats
  vector.print %81 : !floats
  // LINE: ( 5.25, -4.5, 0.375, 21.875 )
  %82 = spirv.CL.fma %x, %y, %unit : !floats
  vector.print %82 : !floats
  // LINE: ( 5.25, -4.5, 0.375, 21.875 )
  %83 = spirv.GL.FClamp %x, %unit, %large : !floats
  vector.print %83 : !floats
  // LINE: ( 1.5, 0.5, 0.75, 0.125 )
  %84 = spirv.GL.NClamp %x, %unit, %large : !floats
  vector.print %84 : !floats
  // LINE: ( 1.5, 0.5, 0.75, 0.125 )
  %85 = spirv.CL.fclamp %x, %unit, %large : !floats
  vector.print %85 : !floats
  // LINE: ( 1.5, 0.5, 0.75, 0.125 )
  %86 = spirv.CL.mix %x, %y, %unit : !floats
  vector.print %86 : !floats
  // LINE: ( 2.375, -0.25, -0.1875, -6.71875 )
  %87 = spirv.GL.FMix %x : !floats, %y : !floats, %unit : !floats -> !floats
  vector.print %87 : !floats
  // LINE: ( 2.375, -0.25, -0.1875, -6.71875 )
  %88 = spirv.GL.FAbs %x : !floats
  %89 = spirv.GL.SmoothStep %unit, %large, %88 : !floats
  vector.print %89 : !floats
  // LINE: ( 1, 1, 0, 0.810538 )
  %n = spirv.Constant dense<[2, 3, -2, 2]> : !ints
  %90 = spirv.GL.Ldexp %x : !floats, %n : !ints -> !floats
  vector.print %90 : !floats
  // LINE: ( 10, -20, 0.1875, -29 )
  %91 = spirv.CL.ldexp %x, %n : !floats, !ints -> !floats
  vector.print %91 : !floats
  // LINE: ( 10, -20, 0.1875, -29 )
  %92 = spirv.CL.pown %x, %n : !floats, !ints -> !floats
  vector.print %92 : !floats
  // LINE: ( 6.25, -15.625, 1.77778, 52.5625 )
  %93 = spirv.CL.rootn %x, %n : !floats, !ints -> !floats
  vector.print %93 : !floats
  // LINE: ( 1.58114, -1.35721, 1.1547, nan )
  %extremes = spirv.Constant dense<[0.0, -8.0, 1.0e-40, 3.0e+38]> : !floats
  %94 = spirv.GL.FrexpStruct %extremes : !floats -> !spirv.struct<(!floats, !ints)>
  %95 = spirv.CompositeExtract %94[0 : i32] : !spirv.struct<(!floats, !ints)>
  vector.print %95 : !floats
  // LINE: ( 0, -0.5, 0.544449, 0.881621 )
  %96 = spirv.CompositeExtract %94[1 : i32] : !spirv.struct<(!floats, !ints)>
  vector.print %96 : !ints
  // LINE: ( 0, 4, -132, 128 )
  %97 = spirv.CL.ilogb %extremes : !floats -> !ints
  vector.print %97 : !ints
  // LINE: ( -2147483648, 3, -133, 127 )
  %98 = spirv.Variable : !spirv.ptr<!floats, Function>
  %99 = spirv.CL.sincos %unit, %98 : !floats, !spirv.ptr<!floats, Function> -> !floats
  vector.print %99 : !floats
  // LINE: ( 0.247404, 0.479426, 0.681639, 0.124675 )
  %100 = spirv.Load "Function" %98 : !floats
  vector.print %100 : !floats
  // LINE: ( 0.968912, 0.877583, 0.731689, 0.992198 )
  return
}
