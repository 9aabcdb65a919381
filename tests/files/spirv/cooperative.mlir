// Cooperative matrices. A stride counts the pointer's elements, and a stride of 0 repeats one row or column.
// Every element of the product is the sum of 1 to 16 times 1 + 2^-12, which TF32 could not hold, and then scaled.
// RUN: run %s -e floats --block 32 --input 0=16xf32="1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16" --input 1=256xf32 --expect 1=256xf32=-276.06640625 --atol 0
// RUN: run %s -e floats --block 64 --subgroup-size 64 --input 0=16xf32="1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16" --input 1=256xf32 --expect 1=256xf32=-276.06640625 --atol 0
// The bytes are -1 in A and 255 in B, whatever their types say.
// RUN: run %s -e bytes --block 32 --input 0=256xi8=-1 --input 1=256xi32=80 --expect 1=256xi32=-4000
// RUN: run %s -e bytes --block 32 --input 0=256xi8=-1 --input 1=256xi32=-2147483000 --expect 1=256xi32=-2147483648
// RUN: run %s -e bytes --block 32 --input 0=252xi8=-1 --input 1=256xi32=0
// EXIT: 1
// ERR: out-of-bounds
// RUN: run %s -e length --block 32 --input 0=i32=0 --expect 0=i32=8
// RUN: run %s -e unlisted --block 32
// EXIT: 1
// ERR: 16x16x16 product from i8 to i32, which its target does not list
!float = !spirv.ptr<f32, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer>
!words = !spirv.ptr<vector<4xi32>, StorageBuffer>
!a = !spirv.coopmatrix<16x16xf32, Subgroup, MatrixA>
!b = !spirv.coopmatrix<16x16xf32, Subgroup, MatrixB>
!c = !spirv.coopmatrix<16x16xf32, Subgroup, MatrixAcc>
!a8 = !spirv.coopmatrix<16x16xi8, Subgroup, MatrixA>
!b8 = !spirv.coopmatrix<16x16xi8, Subgroup, MatrixB>
!c32 = !spirv.coopmatrix<16x16xi32, Subgroup, MatrixAcc>
spirv.module Logical GLSL450 {
  spirv.func @floats(%row: !float, %out: !float) "None" {
    %c0 = spirv.Constant 0 : i32
    %c16 = spirv.Constant 16 : i32
    %fine = spirv.Constant 1.000244140625 : f32
    %two = spirv.Constant 2.0 : f32
    %a = spirv.KHR.CooperativeMatrixLoad %row, %c0, <RowMajor> : !float, i32 -> !a
    %b = spirv.CompositeConstruct %fine : (f32) -> !b
    %ones = spirv.Constant dense<1> : !c32
    %c = spirv.ConvertSToF %ones : !c32 to !c
    %product = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : !a, !b -> !c
    %more = spirv.FAdd %product, %c : !c
    %doubled = spirv.MatrixTimesScalar %more, %two : !c, f32
    %negated = spirv.FNegate %doubled : !c
    spirv.KHR.CooperativeMatrixStore %out, %negated, %c16, <ColumnMajor>, <Aligned>, 16 : !float, !c, i32
    spirv.Return
  }
  spirv.func @bytes(%in: !words, %sums: !words) "None" {
    %c1 = spirv.Constant 1 : i32
    %c4 = spirv.Constant 4 : i32
    %a = spirv.KHR.CooperativeMatrixLoad %in, %c1, <RowMajor> : !words, i32 -> !a8
    %b = spirv.KHR.CooperativeMatrixLoad %in, %c1, <ColumnMajor> : !words, i32 -> !b8
    %c = spirv.KHR.CooperativeMatrixLoad %sums, %c4, <RowMajor> : !words, i32 -> !c32
    %d = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c, <ASigned|CSigned|ResultSigned|AccSat> : !a8, !b8 -> !c32
    spirv.KHR.CooperativeMatrixStore %sums, %d, %c4, <RowMajor> : !words, !c32, i32
    spirv.Return
  }
  spirv.func @length(%out: !word) "None" {
    %length = spirv.KHR.CooperativeMatrixLength : !c
    spirv.Store "StorageBuffer" %out, %length : i32
    spirv.Return
  }
}
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader], []>, #spirv.resource_limits<cooperative_matrix_properties_khr = [
    #spirv.coop_matrix_props_khr<m_size = 16, n_size = 16, k_size = 16, a_type = f16, b_type = f16, c_type = f32, result_type = f32, acc_sat = false, scope = <Subgroup>>]>>
} {
  spirv.func @unlisted() "None" {
    %a = spirv.Undef : !a8
    %b = spirv.Undef : !b8
    %c = spirv.Undef : !c32
    %d = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : !a8, !b8 -> !c32
    spirv.Return
  }
}
