// Multiplies the transpose of A by B, doubles that, and compares it with linalg's answer.
// RUN: compare %s %S/inputs/subgroup_mma.mlir --block 32
// RUN: compare %s %S/inputs/subgroup_mma.mlir --block 64 --subgroup-size 64
// RUN: run %s --block 32 --input 0=16x32xf16=2 --input 1=16x24xf16=3 --expect 2=32x16xf32=194
!A = !gpu.mma_matrix<32x16xf16, "AOp">
!B = !gpu.mma_matrix<16x16xf16, "BOp">
!C = !gpu.mma_matrix<32x16xf32, "COp">

gpu.func @product(%a: memref<16x32xf16>, %b: memref<16x24xf16>, %out: memref<32x16xf32>) kernel {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1.0 : f32
  %left = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 32 : index, transpose} : memref<16x32xf16> -> !A
  %right = gpu.subgroup_mma_load_matrix %b[%c0, %c8] leadDimension 24 : memref<16x24xf16> -> !B
  %ones = gpu.subgroup_mma_constant_matrix %one : !C
  %sums = gpu.subgroup_mma_compute %left, %right, %ones {a_transpose} : !A, !B -> !C
  %doubled = gpu.subgroup_mma_elementwise addf %sums, %sums : (!C, !C) -> !C
  %first = gpu.subgroup_mma_extract_thread_local %doubled[%c0] : !C -> f32
  %same = gpu.subgroup_mma_insert_thread_local %first, %doubled[%c0] : f32, !C -> !C
  gpu.subgroup_mma_store_matrix %same, %out[%c0, %c0] {leadDimension = 16 : index} : !C, memref<32x16xf32>
  gpu.return
}
