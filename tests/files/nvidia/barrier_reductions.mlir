// Of 40 threads, those from 3 up vote for.
// RUN: run %s --block 40 --expect 0=40xi32=37 --expect 1=40xi32=0 --expect 2=40xi32=1
func.func @main(%count: memref<40xi32>, %all: memref<40xi32>, %any: memref<40xi32>) attributes {gpu.kernel} {
  %t = gpu.thread_id x
  %number = arith.index_cast %t : index to i32
  %three = arith.constant 3 : i32
  %vote = arith.divui %number, %three : i32
  %a = nvvm.barrier #nvvm.reduction<popc> %vote -> i32
  %b = nvvm.barrier.reduction #nvvm.reduction<and> %vote -> i32
  %c = llvm.call_intrinsic "llvm.nvvm.barrier0.or"(%vote) : (i32) -> i32
  memref.store %a, %count[%t] : memref<40xi32>
  memref.store %b, %all[%t] : memref<40xi32>
  memref.store %c, %any[%t] : memref<40xi32>
  return
}
