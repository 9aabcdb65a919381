// Each thread takes its own case of a switch. A thread that reaches a trap or `unreachable` is a finding.
// RUN: run %s -e llvm --block 4 --input '0=4xi32=5 -1 0 7' --expect '0=4xi32=10 99 0 14'
// RUN: run %s -e llvm --block 4 --input '0=4xi32=5 -1 13 7'
// EXIT: 1
// ERR: llvm.intr.trap
// RUN: run %s -e llvm --block 4 --input '0=4xi32=5 -1 14 7'
// EXIT: 1
// ERR: llvm.unreachable
llvm.func @llvm(%data: !llvm.ptr) attributes {gpu.kernel} {
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %own = llvm.getelementptr %data[%tid] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %x = llvm.load %own : !llvm.ptr -> i32
  %c99 = llvm.mlir.constant(99 : i32) : i32
  llvm.switch %x : i32, ^double [-1: ^store(%c99 : i32), 13: ^trap, 14: ^never]
^double:
  %twice = llvm.add %x, %x : i32
  llvm.br ^store(%twice : i32)
^trap:
  "llvm.intr.trap"() : () -> ()
  llvm.unreachable
^never:
  llvm.unreachable
^store(%result: i32):
  llvm.store %result, %own : i32, !llvm.ptr
  llvm.return
}

// RUN: run %s -e cf --block 4 --input '0=4xi32=5 -1 0 7' --expect '0=4xi32=10 99 99 14'
gpu.module @kernels {
  gpu.func @cf(%data: memref<4xi32>) kernel {
    %tid = gpu.thread_id x
    %x = memref.load %data[%tid] : memref<4xi32>
    %c99 = arith.constant 99 : i32
    cf.switch %x : i32, [default: ^double, -1: ^store(%c99 : i32), 0: ^store(%c99 : i32)]
  ^double:
    %twice = arith.addi %x, %x : i32
    cf.br ^store(%twice : i32)
  ^store(%result: i32):
    memref.store %result, %data[%tid] : memref<4xi32>
    gpu.return
  }
}
