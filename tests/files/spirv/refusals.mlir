// What warpcheck does not obey, it refuses by name.
// RUN: run %s -e saturated
// EXIT: 3
// ERR: with the attribute `saturated_conversion`
// RUN: run %s -e rounded
// EXIT: 3
// ERR: with the rounding mode `RTP`
// RUN: run %s -e flushed
// EXIT: 3
// ERR: with the mode `DenormFlushToZero`
// RUN: run %s -e fragment
// EXIT: 3
// ERR: with the execution model `Fragment`
// RUN: run %s -e second_set
// EXIT: 3
// ERR: outside descriptor set 0
// RUN: run %s -e row_major
// EXIT: 3
// ERR: with the decoration `RowMajor`
!rows = !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<2xf32>> [0, RowMajor, MatrixStride=16])>, StorageBuffer>
!word = !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @word bind(1, 0) : !word
  spirv.func @saturated(%x: f32) -> i8 "None" {
    %0 = spirv.ConvertFToS %x {saturated_conversion} : f32 to i8
    spirv.ReturnValue %0 : i8
  }
  spirv.func @rounded(%x: i32) -> f32 "None" {
    %0 = spirv.ConvertSToF %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : i32 to f32
    spirv.ReturnValue %0 : f32
  }
  spirv.func @flushed() "None" {
    spirv.Return
  }
  spirv.func @fragment() "None" {
    spirv.Return
  }
  spirv.func @second_set() "None" {
    %0 = spirv.mlir.addressof @word : !word
    spirv.Return
  }
  spirv.func @row_major(%rows: !rows) "None" {
    spirv.Return
  }
  spirv.ExecutionMode @flushed "DenormFlushToZero", 32
  spirv.EntryPoint "Fragment" @fragment
}
