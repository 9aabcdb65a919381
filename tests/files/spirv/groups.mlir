// Subgroup and workgroup ops. Each op fills a row, with a column for each thread.
// RUN: run %s -e reduce --block 8 --subgroup-size 4 --input 0=17x8xi32=0 --expect 0=17x8xi32="-10 -10 -10 -10 38 38 38 38  -56 -56 -56 -56 6160 6160 6160 6160  -7 -7 -7 -7 5 5 5 5  2 2 2 2 14 14 14 14  2 2 2 2 5 5 5 5  -1 -1 -1 -1 14 14 14 14  -10 -10 -10 -10 38 38 38 38  -56 -56 -56 -56 6160 6160 6160 6160  -7 -7 -7 -7 5 5 5 5  2 2 2 2 14 14 14 14  0 0 0 0 0 0 0 0  -1 -1 -1 -1 15 15 15 15  -8 -8 -8 -8 8 8 8 8  0 0 0 0 0 0 0 0  1 1 1 1 0 0 0 0  1 1 1 1 0 0 0 0  -11 -11 1 1 13 13 25 25"
// RUN: run %s -e workgroup --block 8 --subgroup-size 4 --input 0=12x8xi32=0 --expect 0=12x8xi32="28 28 28 28 28 28 28 28  -344960 -344960 -344960 -344960 -344960 -344960 -344960 -344960  -7 -7 -7 -7 -7 -7 -7 -7  14 14 14 14 14 14 14 14  2 2 2 2 2 2 2 2  -1 -1 -1 -1 -1 -1 -1 -1  28 28 28 28 28 28 28 28  -344960 -344960 -344960 -344960 -344960 -344960 -344960 -344960  -7 -7 -7 -7 -7 -7 -7 -7  14 14 14 14 14 14 14 14  14 14 14 14 14 14 14 14  -4 -4 -4 -4 8 8 8 8"
// RUN: run %s -e exchange --block 8 --subgroup-size 4 --input 0=9x8xi32=0 --expect 0=9x8xi32="-1 -1 -1 -1 11 11 11 11  -7 -7 -7 -7 5 5 5 5  2 -1 -4 -7 14 11 8 5  -4 -7 2 -1 8 5 14 11  0 -7 -4 -1 0 5 8 11  -4 -1 2 0 8 11 14 0  -1 2 -7 -4 11 14 5 8  2 -7 -4 -1 14 5 8 11  -4 -7 2 -1 8 5 14 11"
// RUN: run %s -e some_lanes --block 8 --subgroup-size 8 --input 0=15x8xi32=0 --expect 0=15x8xi32="0 22 22 0 22 22 0 22  0 -4 -5 0 0 8 0 22  0 1 -4 0 4 20 0 160  0 1 0 0 0 0 0 0  0 1 1 0 1 1 0 1  0 0 0 0 0 0 0 0  0 1 1 0 1 1 0 1  0 1 1 0 1 1 0 1  0 0 0 0 0 0 0 0  0 176 176 0 176 176 0 176  0 4 4 0 4 4 0 4  0 7 7 0 7 7 0 7  0 3 3 0 3 3 0 3  0 0 0 0 1 2 0 3  0 0 0 0 0 1 0 2"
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
  // Thread t has 3t - 7.
  spirv.func @reduce() "None" {
    %index = spirv.mlir.addressof @index : !ids
    %t = spirv.Load "Input" %index : i32
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c2 = spirv.Constant 2 : i32
    %c3 = spirv.Constant 3 : i32
    %c7 = spirv.Constant 7 : i32
    %tripled = spirv.IMul %t, %c3 : i32
    %x = spirv.ISub %tripled, %c7 : i32
    %f = spirv.ConvertSToF %x : i32 to f32
    %negative = spirv.SLessThan %x, %c0 : i32
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
    %row0 = spirv.Constant 0 : i32
    spirv.FunctionCall @put(%row0, %0) : (i32, i32) -> ()
    %1 = spirv.GroupNonUniformIMul <Subgroup> <Reduce> %x : i32 -> i32
    %row1 = spirv.Constant 1 : i32
    spirv.FunctionCall @put(%row1, %1) : (i32, i32) -> ()
    %2 = spirv.GroupNonUniformSMin <Subgroup> <Reduce> %x : i32 -> i32
    %row2 = spirv.Constant 2 : i32
    spirv.FunctionCall @put(%row2, %2) : (i32, i32) -> ()
    %3 = spirv.GroupNonUniformSMax <Subgroup> <Reduce> %x : i32 -> i32
    %row3 = spirv.Constant 3 : i32
    spirv.FunctionCall @put(%row3, %3) : (i32, i32) -> ()
    %4 = spirv.GroupNonUniformUMin <Subgroup> <Reduce> %x : i32 -> i32
    %row4 = spirv.Constant 4 : i32
    spirv.FunctionCall @put(%row4, %4) : (i32, i32) -> ()
    %5 = spirv.GroupNonUniformUMax <Subgroup> <Reduce> %x : i32 -> i32
    %row5 = spirv.Constant 5 : i32
    spirv.FunctionCall @put(%row5, %5) : (i32, i32) -> ()
    %6 = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %f : f32 -> f32
    %7 = spirv.ConvertFToS %6 : f32 to i32
    %row6 = spirv.Constant 6 : i32
    spirv.FunctionCall @put(%row6, %7) : (i32, i32) -> ()
    %8 = spirv.GroupNonUniformFMul <Subgroup> <Reduce> %f : f32 -> f32
    %9 = spirv.ConvertFToS %8 : f32 to i32
    %row7 = spirv.Constant 7 : i32
    spirv.FunctionCall @put(%row7, %9) : (i32, i32) -> ()
    %10 = spirv.GroupNonUniformFMin <Subgroup> <Reduce> %f : f32 -> f32
    %11 = spirv.ConvertFToS %10 : f32 to i32
    %row8 = spirv.Constant 8 : i32
    spirv.FunctionCall @put(%row8, %11) : (i32, i32) -> ()
    %12 = spirv.GroupNonUniformFMax <Subgroup> <Reduce> %f : f32 -> f32
    %13 = spirv.ConvertFToS %12 : f32 to i32
    %row9 = spirv.Constant 9 : i32
    spirv.FunctionCall @put(%row9, %13) : (i32, i32) -> ()
    %14 = spirv.GroupNonUniformBitwiseAnd <Subgroup> <Reduce> %x : i32 -> i32
    %row10 = spirv.Constant 10 : i32
    spirv.FunctionCall @put(%row10, %14) : (i32, i32) -> ()
    %15 = spirv.GroupNonUniformBitwiseOr <Subgroup> <Reduce> %x : i32 -> i32
    %row11 = spirv.Constant 11 : i32
    spirv.FunctionCall @put(%row11, %15) : (i32, i32) -> ()
    %16 = spirv.GroupNonUniformBitwiseXor <Subgroup> <Reduce> %x : i32 -> i32
    %row12 = spirv.Constant 12 : i32
    spirv.FunctionCall @put(%row12, %16) : (i32, i32) -> ()
    %17 = spirv.GroupNonUniformLogicalAnd <Subgroup> <Reduce> %negative : i1 -> i1
    %18 = spirv.Select %17, %c1, %c0 : i1, i32
    %row13 = spirv.Constant 13 : i32
    spirv.FunctionCall @put(%row13, %18) : (i32, i32) -> ()
    %19 = spirv.GroupNonUniformLogicalOr <Subgroup> <Reduce> %negative : i1 -> i1
    %20 = spirv.Select %19, %c1, %c0 : i1, i32
    %row14 = spirv.Constant 14 : i32
    spirv.FunctionCall @put(%row14, %20) : (i32, i32) -> ()
    %21 = spirv.GroupNonUniformLogicalXor <Subgroup> <Reduce> %negative : i1 -> i1
    %22 = spirv.Select %21, %c1, %c0 : i1, i32
    %row15 = spirv.Constant 15 : i32
    spirv.FunctionCall @put(%row15, %22) : (i32, i32) -> ()
    %23 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %x cluster_size(%c2) : i32, i32 -> i32
    %row16 = spirv.Constant 16 : i32
    spirv.FunctionCall @put(%row16, %23) : (i32, i32) -> ()
    spirv.Return
  }
  // The same values, over both subgroups.
  spirv.func @workgroup() "None" {
    %index = spirv.mlir.addressof @index : !ids
    %t = spirv.Load "Input" %index : i32
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c2 = spirv.Constant 2 : i32
    %c3 = spirv.Constant 3 : i32
    %c7 = spirv.Constant 7 : i32
    %tripled = spirv.IMul %t, %c3 : i32
    %x = spirv.ISub %tripled, %c7 : i32
    %f = spirv.ConvertSToF %x : i32 to f32
    %0 = spirv.GroupIAdd <Workgroup> <Reduce> %x : i32
    %row0 = spirv.Constant 0 : i32
    spirv.FunctionCall @put(%row0, %0) : (i32, i32) -> ()
    %1 = spirv.KHR.GroupIMul <Workgroup> <Reduce> %x : i32
    %row1 = spirv.Constant 1 : i32
    spirv.FunctionCall @put(%row1, %1) : (i32, i32) -> ()
    %2 = spirv.GroupSMin <Workgroup> <Reduce> %x : i32
    %row2 = spirv.Constant 2 : i32
    spirv.FunctionCall @put(%row2, %2) : (i32, i32) -> ()
    %3 = spirv.GroupSMax <Workgroup> <Reduce> %x : i32
    %row3 = spirv.Constant 3 : i32
    spirv.FunctionCall @put(%row3, %3) : (i32, i32) -> ()
    %4 = spirv.GroupUMin <Workgroup> <Reduce> %x : i32
    %row4 = spirv.Constant 4 : i32
    spirv.FunctionCall @put(%row4, %4) : (i32, i32) -> ()
    %5 = spirv.GroupUMax <Workgroup> <Reduce> %x : i32
    %row5 = spirv.Constant 5 : i32
    spirv.FunctionCall @put(%row5, %5) : (i32, i32) -> ()
    %6 = spirv.GroupFAdd <Workgroup> <Reduce> %f : f32
    %7 = spirv.ConvertFToS %6 : f32 to i32
    %row6 = spirv.Constant 6 : i32
    spirv.FunctionCall @put(%row6, %7) : (i32, i32) -> ()
    %8 = spirv.KHR.GroupFMul <Workgroup> <Reduce> %f : f32
    %9 = spirv.ConvertFToS %8 : f32 to i32
    %row7 = spirv.Constant 7 : i32
    spirv.FunctionCall @put(%row7, %9) : (i32, i32) -> ()
    %10 = spirv.GroupFMin <Workgroup> <Reduce> %f : f32
    %11 = spirv.ConvertFToS %10 : f32 to i32
    %row8 = spirv.Constant 8 : i32
    spirv.FunctionCall @put(%row8, %11) : (i32, i32) -> ()
    %12 = spirv.GroupFMax <Workgroup> <Reduce> %f : f32
    %13 = spirv.ConvertFToS %12 : f32 to i32
    %row9 = spirv.Constant 9 : i32
    spirv.FunctionCall @put(%row9, %13) : (i32, i32) -> ()
    %14 = spirv.GroupBroadcast <Workgroup> %x, %c7 : i32, i32
    %row10 = spirv.Constant 10 : i32
    spirv.FunctionCall @put(%row10, %14) : (i32, i32) -> ()
    %15 = spirv.GroupBroadcast <Subgroup> %x, %c1 : i32, i32
    %row11 = spirv.Constant 11 : i32
    spirv.FunctionCall @put(%row11, %15) : (i32, i32) -> ()
    spirv.Return
  }
  // A lane whose source lies outside the subgroup drops what it gets.
  spirv.func @exchange() "None" {
    %index = spirv.mlir.addressof @index : !ids
    %t = spirv.Load "Input" %index : i32
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c2 = spirv.Constant 2 : i32
    %c3 = spirv.Constant 3 : i32
    %c7 = spirv.Constant 7 : i32
    %tripled = spirv.IMul %t, %c3 : i32
    %x = spirv.ISub %tripled, %c7 : i32
    %lane = spirv.BitwiseAnd %t, %c3 : i32
    %is_first = spirv.IEqual %lane, %c0 : i32
    %is_last = spirv.IEqual %lane, %c3 : i32
    %mirror = spirv.ISub %c3, %lane : i32
    %0 = spirv.GroupNonUniformBroadcast <Subgroup> %x, %c2 : i32, i32
    %row0 = spirv.Constant 0 : i32
    spirv.FunctionCall @put(%row0, %0) : (i32, i32) -> ()
    %1 = spirv.GroupNonUniformBroadcastFirst <Subgroup> %x : i32
    %row1 = spirv.Constant 1 : i32
    spirv.FunctionCall @put(%row1, %1) : (i32, i32) -> ()
    %2 = spirv.GroupNonUniformShuffle <Subgroup> %x, %mirror : i32, i32
    %row2 = spirv.Constant 2 : i32
    spirv.FunctionCall @put(%row2, %2) : (i32, i32) -> ()
    %3 = spirv.GroupNonUniformShuffleXor <Subgroup> %x, %c1 : i32, i32
    %row3 = spirv.Constant 3 : i32
    spirv.FunctionCall @put(%row3, %3) : (i32, i32) -> ()
    %4 = spirv.GroupNonUniformShuffleUp <Subgroup> %x, %c1 : i32, i32
    %5 = spirv.Select %is_first, %c0, %4 : i1, i32
    %row4 = spirv.Constant 4 : i32
    spirv.FunctionCall @put(%row4, %5) : (i32, i32) -> ()
    %6 = spirv.GroupNonUniformShuffleDown <Subgroup> %x, %c1 : i32, i32
    %7 = spirv.Select %is_last, %c0, %6 : i1, i32
    %row5 = spirv.Constant 5 : i32
    spirv.FunctionCall @put(%row5, %7) : (i32, i32) -> ()
    %8 = spirv.GroupNonUniformQuadSwap <Subgroup> <Vertical> %x : i32
    %row6 = spirv.Constant 6 : i32
    spirv.FunctionCall @put(%row6, %8) : (i32, i32) -> ()
    %9 = spirv.GroupNonUniformRotateKHR <Subgroup> %x, %c3 : i32, i32 -> i32
    %row7 = spirv.Constant 7 : i32
    spirv.FunctionCall @put(%row7, %9) : (i32, i32) -> ()
    %10 = spirv.GroupNonUniformRotateKHR <Subgroup> %x, %c3, cluster_size(%c2) : i32, i32, i32 -> i32
    %row8 = spirv.Constant 8 : i32
    spirv.FunctionCall @put(%row8, %10) : (i32, i32) -> ()
    spirv.Return
  }
  // Lanes 0, 3 and 6 of the one subgroup are inactive.
  spirv.func @some_lanes() "None" {
    %index = spirv.mlir.addressof @index : !ids
    %t = spirv.Load "Input" %index : i32
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c2 = spirv.Constant 2 : i32
    %c3 = spirv.Constant 3 : i32
    %c7 = spirv.Constant 7 : i32
    %tripled = spirv.IMul %t, %c3 : i32
    %x = spirv.ISub %tripled, %c7 : i32
    %negative = spirv.SLessThan %x, %c0 : i32
    %rest = spirv.UMod %t, %c3 : i32
    %takes_part = spirv.INotEqual %rest, %c0 : i32
    %above = spirv.SGreaterThan %x, %c0 : i32
    spirv.mlir.selection {
      spirv.BranchConditional %takes_part, ^active, ^merge
    ^active:
      %0 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
      %row0 = spirv.Constant 0 : i32
      spirv.FunctionCall @put(%row0, %0) : (i32, i32) -> ()
      %1 = spirv.GroupNonUniformIAdd <Subgroup> <InclusiveScan> %x : i32 -> i32
      %row1 = spirv.Constant 1 : i32
      spirv.FunctionCall @put(%row1, %1) : (i32, i32) -> ()
      %2 = spirv.GroupNonUniformIMul <Subgroup> <ExclusiveScan> %x : i32 -> i32
      %row2 = spirv.Constant 2 : i32
      spirv.FunctionCall @put(%row2, %2) : (i32, i32) -> ()
      %3 = spirv.GroupNonUniformElect <Subgroup> : i1
      %4 = spirv.Select %3, %c1, %c0 : i1, i32
      %row3 = spirv.Constant 3 : i32
      spirv.FunctionCall @put(%row3, %4) : (i32, i32) -> ()
      %5 = spirv.GroupNonUniformAll <Subgroup> %takes_part : i1
      %6 = spirv.Select %5, %c1, %c0 : i1, i32
      %row4 = spirv.Constant 4 : i32
      spirv.FunctionCall @put(%row4, %6) : (i32, i32) -> ()
      %7 = spirv.GroupNonUniformAll <Subgroup> %negative : i1
      %8 = spirv.Select %7, %c1, %c0 : i1, i32
      %row5 = spirv.Constant 5 : i32
      spirv.FunctionCall @put(%row5, %8) : (i32, i32) -> ()
      %9 = spirv.GroupNonUniformAny <Subgroup> %negative : i1
      %10 = spirv.Select %9, %c1, %c0 : i1, i32
      %row6 = spirv.Constant 6 : i32
      spirv.FunctionCall @put(%row6, %10) : (i32, i32) -> ()
      %11 = spirv.GroupNonUniformAllEqual <Subgroup> %takes_part : i1, i1
      %12 = spirv.Select %11, %c1, %c0 : i1, i32
      %row7 = spirv.Constant 7 : i32
      spirv.FunctionCall @put(%row7, %12) : (i32, i32) -> ()
      %13 = spirv.GroupNonUniformAllEqual <Subgroup> %x : i32, i1
      %14 = spirv.Select %13, %c1, %c0 : i1, i32
      %row8 = spirv.Constant 8 : i32
      spirv.FunctionCall @put(%row8, %14) : (i32, i32) -> ()
      %15 = spirv.KHR.SubgroupBallot %above : vector<4xi32>
      %16 = spirv.CompositeExtract %15[0 : i32] : vector<4xi32>
      %row9 = spirv.Constant 9 : i32
      spirv.FunctionCall @put(%row9, %16) : (i32, i32) -> ()
      %17 = spirv.GroupNonUniformBallot <Subgroup> %above : vector<4xi32>
      %18 = spirv.GroupNonUniformBallotFindLSB <Subgroup> %17 : vector<4xi32>, i32
      %row10 = spirv.Constant 10 : i32
      spirv.FunctionCall @put(%row10, %18) : (i32, i32) -> ()
      %19 = spirv.GroupNonUniformBallotFindMSB <Subgroup> %17 : vector<4xi32>, i32
      %row11 = spirv.Constant 11 : i32
      spirv.FunctionCall @put(%row11, %19) : (i32, i32) -> ()
      %20 = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %17 : vector<4xi32> -> i32
      %row12 = spirv.Constant 12 : i32
      spirv.FunctionCall @put(%row12, %20) : (i32, i32) -> ()
      %21 = spirv.GroupNonUniformBallotBitCount <Subgroup> <InclusiveScan> %17 : vector<4xi32> -> i32
      %row13 = spirv.Constant 13 : i32
      spirv.FunctionCall @put(%row13, %21) : (i32, i32) -> ()
      %22 = spirv.GroupNonUniformBallotBitCount <Subgroup> <ExclusiveScan> %17 : vector<4xi32> -> i32
      %row14 = spirv.Constant 14 : i32
      spirv.FunctionCall @put(%row14, %22) : (i32, i32) -> ()
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
