// Integer arithmetic, bit ops and dot products.
// RUN: run %s
!ints = vector<4xi32>
func.func @main() {
  %a = spirv.Constant dense<[7, -7, 7, -2147483647]> : !ints
  %b = spirv.Constant dense<[3, 3, -3, -2]> : !ints
  %0 = spirv.IAdd %a, %b : !ints
  vector.print %0 : !ints
  // LINE: ( 10, -4, 4, 2147483647 )
  %1 = spirv.ISub %a, %b : !ints
  vector.print %1 : !ints
  // LINE: ( 4, -10, 10, -2147483645 )
  %2 = spirv.IMul %a, %b : !ints
  vector.print %2 : !ints
  // LINE: ( 21, -21, -21, -2 )
  %3 = spirv.SDiv %a, %b : !ints
  vector.print %3 : !ints
  // LINE: ( 2, -2, -2, 1073741823 )
  %4 = spirv.UDiv %a, %b : !ints
  vector.print %4 : !ints
  // LINE: ( 2, 1431655763, 0, 0 )
  %5 = spirv.SRem %a, %b : !ints
  vector.print %5 : !ints
  // LINE: ( 1, -1, 1, -1 )
  %6 = spirv.SMod %a, %b : !ints
  vector.print %6 : !ints
  // LINE: ( 1, 2, -2, -1 )
  %7 = spirv.UMod %a, %b : !ints
  vector.print %7 : !ints
  // LINE: ( 1, 0, 7, -2147483647 )
  %8 = spirv.BitwiseAnd %a, %b : !ints
  vector.print %8 : !ints
  // LINE: ( 3, 1, 5, -2147483648 )
  %9 = spirv.BitwiseOr %a, %b : !ints
  vector.print %9 : !ints
  // LINE: ( 7, -5, -1, -1 )
  %10 = spirv.BitwiseXor %a, %b : !ints
  vector.print %10 : !ints
  // LINE: ( 4, -6, -6, 2147483647 )
  %11 = spirv.KHR.Expect %a, %b : !ints
  vector.print %11 : !ints
  // LINE: ( 7, -7, 7, -2147483647 )
  %12 = spirv.SNegate %a : !ints
  vector.print %12 : !ints
  // LINE: ( -7, 7, -7, 2147483647 )
  %13 = spirv.Not %a : !ints
  vector.print %13 : !ints
  // LINE: ( -8, 6, -8, 2147483646 )
  %14 = spirv.BitCount %a : !ints
  vector.print %14 : !ints
  // LINE: ( 3, 30, 3, 2 )
  %15 = spirv.BitReverse %a : !ints
  vector.print %15 : !ints
  // LINE: ( -536870912, -1610612737, -536870912, -2147483647 )
  %16 = spirv.IAddCarry %a, %b : !spirv.struct<(!ints, !ints)>
  %17 = spirv.CompositeExtract %16[0 : i32] : !spirv.struct<(!ints, !ints)>
  vector.print %17 : !ints
  // LINE: ( 10, -4, 4, 2147483647 )
  %18 = spirv.CompositeExtract %16[1 : i32] : !spirv.struct<(!ints, !ints)>
  vector.print %18 : !ints
  // LINE: ( 0, 0, 1, 1 )
  %19 = spirv.ISubBorrow %a, %b : !spirv.struct<(!ints, !ints)>
  %20 = spirv.CompositeExtract %19[0 : i32] : !spirv.struct<(!ints, !ints)>
  vector.print %20 : !ints
  // LINE: ( 4, -10, 10, -2147483645 )
  %21 = spirv.CompositeExtract %19[1 : i32] : !spirv.struct<(!ints, !ints)>
  vector.print %21 : !ints
  // LINE: ( 0, 0, 1, 1 )
  %22 = spirv.UMulExtended %a, %b : !spirv.struct<(!ints, !ints)>
  %23 = spirv.CompositeExtract %22[0 : i32] : !spirv.struct<(!ints, !ints)>
  vector.print %23 : !ints
  // LINE: ( 21, -21, -21, -2 )
  %24 = spirv.CompositeExtract %22[1 : i32] : !spirv.struct<(!ints, !ints)>
  vector.print %24 : !ints
  // LINE: ( 0, 2, 6, 2147483647 )
  %25 = spirv.SMulExtended %a, %b : !spirv.struct<(!ints, !ints)>
  %26 = spirv.CompositeExtract %25[0 : i32] : !spirv.struct<(!ints, !ints)>
  vector.print %26 : !ints
  // LINE: ( 21, -21, -21, -2 )
  %27 = spirv.CompositeExtract %25[1 : i32] : !spirv.struct<(!ints, !ints)>
  vector.print %27 : !ints
  // LINE: ( 0, -1, -1, 0 )
  %amounts = spirv.Constant dense<[0, 1, 2, 31]> : vector<4xi8>
  %28 = spirv.ShiftLeftLogical %a, %amounts : !ints, vector<4xi8>
  vector.print %28 : !ints
  // LINE: ( 7, -14, 28, -2147483648 )
  %29 = spirv.ShiftRightArithmetic %a, %amounts : !ints, vector<4xi8>
  vector.print %29 : !ints
  // LINE: ( 7, -4, 1, -1 )
  %30 = spirv.ShiftRightLogical %a, %amounts : !ints, vector<4xi8>
  vector.print %30 : !ints
  // LINE: ( 7, 2147483644, 1, 1 )
  %c0 = spirv.Constant 0 : i32
  %c1 = spirv.Constant 1 : i32
  %c2 = spirv.Constant 2 : i32
  %c32 = spirv.Constant 32 : i32
  %31 = spirv.BitFieldUExtract %a, %c1, %c2 : !ints, i32, i32
  vector.print %31 : !ints
  // LINE: ( 3, 0, 3, 0 )
  %32 = spirv.BitFieldSExtract %a, %c1, %c2 : !ints, i32, i32
  vector.print %32 : !ints
  // LINE: ( -1, 0, -1, 0 )
  %33 = spirv.BitFieldSExtract %a, %c0, %c32 : !ints, i32, i32
  vector.print %33 : !ints
  // LINE: ( 7, -7, 7, -2147483647 )
  %34 = spirv.BitFieldSExtract %a, %c32, %c0 : !ints, i32, i32
  vector.print %34 : !ints
  // LINE: ( 0, 0, 0, 0 )
  %35 = spirv.BitFieldInsert %a, %b, %c1, %c2 : !ints, i32, i32
  vector.print %35 : !ints
  // LINE: ( 7, -1, 3, -2147483643 )
  %36 = spirv.BitFieldInsert %a, %b, %c0, %c32 : !ints, i32, i32
  vector.print %36 : !ints
  // LINE: ( 3, 3, -3, -2 )
  %37 = spirv.BitFieldInsert %a, %b, %c1, %c0 : !ints, i32, i32
  vector.print %37 : !ints
  // LINE: ( 7, -7, 7, -2147483647 )
  %p = spirv.Constant dense<[1, -2, 3, -128]> : vector<4xi8>
  %q = spirv.Constant dense<[-1, 5, 6, 7]> : vector<4xi8>
  %high = spirv.Constant 2147483640 : i32
  %low = spirv.Constant -2147483640 : i32
  %top = spirv.Constant -9 : i32
  %38 = spirv.SDot %p, %q : vector<4xi8> -> i32
  vector.print %38 : i32
  // LINE: -889
  %39 = spirv.SUDot %p, %q : vector<4xi8> -> i32
  vector.print %39 : i32
  // LINE: -633
  %40 = spirv.UDot %p, %q : vector<4xi8> -> i32
  vector.print %40 : i32
  // LINE: 2439
  %41 = spirv.Bitcast %p : vector<4xi8> to i32
  %42 = spirv.Bitcast %q : vector<4xi8> to i32
  %43 = spirv.SDotAccSat %41, %42, %c2, <PackedVectorFormat4x8Bit> : i32 -> i32
  vector.print %43 : i32
  // LINE: -887
  %44 = spirv.SUDotAccSat %41, %42, %c2, <PackedVectorFormat4x8Bit> : i32 -> i32
  vector.print %44 : i32
  // LINE: -631
  %45 = spirv.UDotAccSat %41, %42, %c2, <PackedVectorFormat4x8Bit> : i32 -> i32
  vector.print %45 : i32
  // LINE: 2441
  %46 = spirv.SDotAccSat %p, %q, %low : vector<4xi8> -> i32
  vector.print %46 : i32
  // LINE: -2147483648
  %47 = spirv.SDotAccSat %p, %p, %high : vector<4xi8> -> i32
  vector.print %47 : i32
  // LINE: 2147483647
  %48 = spirv.UDotAccSat %p, %q, %top : vector<4xi8> -> i32
  vector.print %48 : i32
  // LINE: -1
  %z = spirv.Constant dense<[0, -1, 40, -40]> : !ints
  %49 = spirv.GL.SAbs %z : !ints
  vector.print %49 : !ints
  // LINE: ( 0, 1, 40, 40 )
  %50 = spirv.CL.s_abs %z : !ints
  vector.print %50 : !ints
  // LINE: ( 0, 1, 40, 40 )
  %51 = spirv.GL.SSign %z : !ints
  vector.print %51 : !ints
  // LINE: ( 0, -1, 1, -1 )
  %52 = spirv.GL.FindILsb %z : !ints
  vector.print %52 : !ints
  // LINE: ( -1, 0, 3, 3 )
  %53 = spirv.GL.FindUMsb %z : !ints
  vector.print %53 : !ints
  // LINE: ( -1, 31, 5, 31 )
  %54 = spirv.GL.FindSMsb %z : !ints
  vector.print %54 : !ints
  // LINE: ( -1, -1, 5, 5 )
  %55 = spirv.CL.clz %z : !ints
  vector.print %55 : !ints
  // LINE: ( 32, 0, 26, 0 )
  %56 = spirv.CL.ctz %z : !ints
  vector.print %56 : !ints
  // LINE: ( 32, 0, 3, 3 )
  %57 = spirv.GL.SMin %a, %b : !ints
  vector.print %57 : !ints
  // LINE: ( 3, -7, -3, -2147483647 )
  %58 = spirv.CL.s_min %a, %b : !ints
  vector.print %58 : !ints
  // LINE: ( 3, -7, -3, -2147483647 )
  %59 = spirv.GL.SMax %a, %b : !ints
  vector.print %59 : !ints
  // LINE: ( 7, 3, 7, -2 )
  %60 = spirv.CL.s_max %a, %b : !ints
  vector.print %60 : !ints
  // LINE: ( 7, 3, 7, -2 )
  %61 = spirv.GL.UMin %a, %b : !ints
  vector.print %61 : !ints
  // LINE: ( 3, 3, 7, -2147483647 )
  %62 = spirv.CL.u_min %a, %b : !ints
  vector.print %62 : !ints
  // LINE: ( 3, 3, 7, -2147483647 )
  %63 = spirv.GL.UMax %a, %b : !ints
  vector.print %63 : !ints
  // LINE: ( 7, -7, -3, -2 )
  %64 = spirv.CL.u_max %a, %b : !ints
  vector.print %64 : !ints
  // LINE: ( 7, -7, -3, -2 )
  %least = spirv.Constant dense<[2, 2, 2, 2]> : !ints
  %most = spirv.Constant dense<[9, 9, 9, 9]> : !ints
  %65 = spirv.GL.SClamp %z, %least, %most : !ints
  vector.print %65 : !ints
  // LINE: ( 2, 2, 9, 2 )
  %66 = spirv.CL.s_clamp %z, %least, %most : !ints
  vector.print %66 : !ints
  // LINE: ( 2, 2, 9, 2 )
  %67 = spirv.GL.UClamp %z, %least, %most : !ints
  vector.print %67 : !ints
  // LINE: ( 2, 9, 9, 9 )
  %68 = spirv.CL.u_clamp %z, %least, %most : !ints
  vector.print %68 : !ints
  // LINE: ( 2, 9, 9, 9 )
  return
}
