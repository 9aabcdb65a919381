// The value that each atomic gives and leaves. Each op fills a row, with a column for each thread.
// RUN: run %s -e chain --block 8 --subgroup-size 4 --input 0=17x8xi32=0 --expect 0=17x8xi32="0 1 2 3 4 5 6 7  -7 -3 1 5 9 13 17 21  -7 -4 -1 2 5 8 11 14  -6 -3 0 3 6 9 12 15  -6 -3 0 3 6 9 12 15  -13 -10 -7 -4 -1 2 5 8  -13 -10 -7 2 5 2 5 8  -16 -11 -6 1 6 1 6 11  -7 -4 -1 2 6 8 11 14  1 4 7 2 6 0 3 6  0 3 6 1 5 -1 2 5  -7 -1 -1 3 5 -1 11 15  -7 -4 -1 2 5 8 11 14  -7 -4 -1 7 5 8 11 14  -7 -4 -1 1 5 8 11 14  -7 -4 -1 2 5 8 11 14  -14 -8 -2 4 10 16 22 28"
!ids = !spirv.ptr<i32, Input>
!rows = !spirv.ptr<!spirv.struct<(!spirv.rtarray<!spirv.array<8 x i32, stride=4>, stride=32> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !ids
  spirv.GlobalVariable @out bind(0, 0) : !rows
  spirv.func @put(%row: i32, %value: i32) "None" {
    %c0 = spirv.Constant 0 : i32
    %index = spirv.mlir.addressof @index : !ids
    %t = spirv.Load "Input" %index : i32
    %out = spirv.mlir.addressof @out : !rows
    %place = spirv.AccessChain %out[%c0, %row, %t] : !rows, i32, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %place, %value : i32
    spirv.Return
  }
  spirv.GlobalVariable @cells : !spirv.ptr<!spirv.array<8 x i32>, Workgroup>
  spirv.GlobalVariable @sums : !spirv.ptr<!spirv.array<8 x f32>, Workgroup>
  // Each thread updates a cell of its own, so each row shows what the op before it left.
  spirv.func @chain() "None" {
    %index = spirv.mlir.addressof @index : !ids
    %t = spirv.Load "Input" %index : i32
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c2 = spirv.Constant 2 : i32
    %c3 = spirv.Constant 3 : i32
    %c7 = spirv.Constant 7 : i32
    %tripled = spirv.IMul %t, %c3 : i32
    %x = spirv.ISub %tripled, %c7 : i32
    %cells = spirv.mlir.addressof @cells : !spirv.ptr<!spirv.array<8 x i32>, Workgroup>
    %cell = spirv.AccessChain %cells[%t] : !spirv.ptr<!spirv.array<8 x i32>, Workgroup>, i32 -> !spirv.ptr<i32, Workgroup>
    spirv.AtomicStore <Workgroup> <Release> %cell, %t : !spirv.ptr<i32, Workgroup>
    %0 = spirv.AtomicIAdd <Workgroup> <AcquireRelease> %cell, %x : !spirv.ptr<i32, Workgroup>
    %row0 = spirv.Constant 0 : i32
    spirv.FunctionCall @put(%row0, %0) : (i32, i32) -> ()
    %1 = spirv.AtomicSMin <Workgroup> <AcquireRelease> %cell, %x : !spirv.ptr<i32, Workgroup>
    %row1 = spirv.Constant 1 : i32
    spirv.FunctionCall @put(%row1, %1) : (i32, i32) -> ()
    %2 = spirv.AtomicIIncrement <Workgroup> <AcquireRelease> %cell : !spirv.ptr<i32, Workgroup>
    %row2 = spirv.Constant 2 : i32
    spirv.FunctionCall @put(%row2, %2) : (i32, i32) -> ()
    %3 = spirv.AtomicSMax <Workgroup> <AcquireRelease> %cell, %x : !spirv.ptr<i32, Workgroup>
    %row3 = spirv.Constant 3 : i32
    spirv.FunctionCall @put(%row3, %3) : (i32, i32) -> ()
    %4 = spirv.AtomicISub <Workgroup> <AcquireRelease> %cell, %c7 : !spirv.ptr<i32, Workgroup>
    %row4 = spirv.Constant 4 : i32
    spirv.FunctionCall @put(%row4, %4) : (i32, i32) -> ()
    %5 = spirv.AtomicUMin <Workgroup> <AcquireRelease> %cell, %x : !spirv.ptr<i32, Workgroup>
    %row5 = spirv.Constant 5 : i32
    spirv.FunctionCall @put(%row5, %5) : (i32, i32) -> ()
    %6 = spirv.AtomicXor <Workgroup> <AcquireRelease> %cell, %c3 : !spirv.ptr<i32, Workgroup>
    %row6 = spirv.Constant 6 : i32
    spirv.FunctionCall @put(%row6, %6) : (i32, i32) -> ()
    %7 = spirv.AtomicUMax <Workgroup> <AcquireRelease> %cell, %x : !spirv.ptr<i32, Workgroup>
    %row7 = spirv.Constant 7 : i32
    spirv.FunctionCall @put(%row7, %7) : (i32, i32) -> ()
    %8 = spirv.AtomicAnd <Workgroup> <AcquireRelease> %cell, %c7 : !spirv.ptr<i32, Workgroup>
    %row8 = spirv.Constant 8 : i32
    spirv.FunctionCall @put(%row8, %8) : (i32, i32) -> ()
    %9 = spirv.AtomicIDecrement <Workgroup> <AcquireRelease> %cell : !spirv.ptr<i32, Workgroup>
    %row9 = spirv.Constant 9 : i32
    spirv.FunctionCall @put(%row9, %9) : (i32, i32) -> ()
    %10 = spirv.AtomicOr <Workgroup> <AcquireRelease> %cell, %x : !spirv.ptr<i32, Workgroup>
    %row10 = spirv.Constant 10 : i32
    spirv.FunctionCall @put(%row10, %10) : (i32, i32) -> ()
    %11 = spirv.AtomicExchange <Workgroup> <AcquireRelease> %cell, %x : !spirv.ptr<i32, Workgroup>
    %row11 = spirv.Constant 11 : i32
    spirv.FunctionCall @put(%row11, %11) : (i32, i32) -> ()
    %12 = spirv.AtomicCompareExchange <Workgroup> <AcquireRelease> <None> %cell, %c7, %c2 : !spirv.ptr<i32, Workgroup>
    %row12 = spirv.Constant 12 : i32
    spirv.FunctionCall @put(%row12, %12) : (i32, i32) -> ()
    %13 = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %cell, %c1, %c7 : !spirv.ptr<i32, Workgroup>
    %row13 = spirv.Constant 13 : i32
    spirv.FunctionCall @put(%row13, %13) : (i32, i32) -> ()
    %14 = spirv.AtomicLoad <Workgroup> <Acquire|UniformMemory> %cell : !spirv.ptr<i32, Workgroup>
    %row14 = spirv.Constant 14 : i32
    spirv.FunctionCall @put(%row14, %14) : (i32, i32) -> ()
    %f = spirv.ConvertSToF %x : i32 to f32
    %sums = spirv.mlir.addressof @sums : !spirv.ptr<!spirv.array<8 x f32>, Workgroup>
    %sum = spirv.AccessChain %sums[%t] : !spirv.ptr<!spirv.array<8 x f32>, Workgroup>, i32 -> !spirv.ptr<f32, Workgroup>
    spirv.Store "Workgroup" %sum, %f : f32
    %15 = spirv.EXT.AtomicFAdd <Workgroup> <None> %sum, %f : !spirv.ptr<f32, Workgroup>
    %16 = spirv.ConvertFToS %15 : f32 to i32
    %row15 = spirv.Constant 15 : i32
    spirv.FunctionCall @put(%row15, %16) : (i32, i32) -> ()
    %17 = spirv.Load "Workgroup" %sum : f32
    %18 = spirv.ConvertFToS %17 : f32 to i32
    %row16 = spirv.Constant 16 : i32
    spirv.FunctionCall @put(%row16, %18) : (i32, i32) -> ()
    spirv.Return
  }
}
