// Fences that are tagged `local` order workgroup memory round a barrier, and leave global memory unordered.
// RUN: run %s -e through_workgroup --target gfx942 --block 128 --input 0=128xi32 --expect 0=128xi32=127
// RUN: run %s -e through_global --target gfx942 --block 128 --input 0=128xi32 --input 1=128xi32=0
// EXIT: 1
// ERR: data-race
#local = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">
llvm.mlir.global private @tile() {addr_space = 3 : i32} : !llvm.array<128 x i32>
llvm.func internal @mirror(%out: !llvm.ptr<1>, %scratch: !llvm.ptr) {
  %last = llvm.mlir.constant(127 : i32) : i32
  %thread = rocdl.workitem.id.x : i32
  %other = llvm.sub %last, %thread overflow<nsw> : i32
  %mine = llvm.getelementptr %scratch[%thread] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %theirs = llvm.getelementptr %scratch[%other] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %thread, %mine : i32, !llvm.ptr
  llvm.fence syncscope("workgroup") release {llvm.mmra = #local}
  rocdl.s.barrier
  llvm.fence syncscope("workgroup") acquire {llvm.mmra = #local}
  %got = llvm.load volatile %theirs : !llvm.ptr -> i32
  %sum = llvm.add %got, %thread : i32
  %place = llvm.getelementptr %out[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
  llvm.store %sum, %place atomic syncscope("agent") release {alignment = 4 : i64} : i32, !llvm.ptr<1>
  llvm.return
}
llvm.func @through_workgroup(%out: !llvm.ptr<1>) attributes {gpu.kernel} {
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %flat = llvm.addrspacecast %tile : !llvm.ptr<3> to !llvm.ptr
  llvm.call @mirror(%out, %flat) : (!llvm.ptr<1>, !llvm.ptr) -> ()
  llvm.return
}
llvm.func @through_global(%out: !llvm.ptr<1>, %scratch: !llvm.ptr) attributes {gpu.kernel} {
  llvm.call @mirror(%out, %scratch) : (!llvm.ptr<1>, !llvm.ptr) -> ()
  llvm.return
}
