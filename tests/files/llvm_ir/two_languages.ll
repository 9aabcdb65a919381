; A kernel in LLVM IR is compared with its source in MLIR, and reduced to what a finding needs.
; RUN: compare %S/inputs/double.mlir %s -e double --block 8
; RUN: compare %S/inputs/double.mlir %s -e double --block 7
; EXIT: 1
; ERR: 1 of 8 values
; RUN: reduce %s --block 9 --input 0=8xi32=1 --input 1=9xi32 -o %t/small.ll
; OUT: it keeps this out-of-bounds
; RUN: run %t/small.ll --block 9 --input 0=8xi32=1 --input 1=9xi32
; EXIT: 1
; ERR: load i32
; SIM-ONLY: it compares two files
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @double(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %y = shl i32 %x, 1
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %y, ptr addrspace(1) %own
  ret void
}
