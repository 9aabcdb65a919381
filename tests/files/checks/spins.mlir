// A spin lets the workgroups that it waits for run, even if it counts its turns. One that nothing can end is a hang.
// SIM-ONLY: a GPU need not run the threads that a spin waits for
// RUN: run %s -e counts_turns --grid 3,1,1 --block 2,1,1 --input 0=1xi32=0 --timeout 60
// OUT: 1xi32=6
// RUN: run %s -e too_few --grid 3,1,1 --block 2,1,1 --input 0=1xi32=0 --timeout 60
// EXIT: 1
// ERR: hang
// ERR: no thread is left
// RUN: run %s -e too_few_and_counts --grid 3,1,1 --block 2,1,1 --input 0=1xi32=0 --timeout 0.05
// EXIT: 1
// ERR: hang
// ERR: still running
gpu.module @kernels {
  gpu.func @counts_turns(%arrived: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %target = arith.constant 6 : i32
    %ticket = memref.atomic_rmw addi %one, %arrived[%c0] : (i32, memref<1xi32>) -> i32
    %turns = scf.while (%turn = %zero) : (i32) -> i32 {
      %now = memref.atomic_rmw addi %zero, %arrived[%c0] : (i32, memref<1xi32>) -> i32
      %waits = arith.cmpi ult, %now, %target : i32
      scf.condition(%waits) %turn : i32
    } do {
    ^bb0(%turn: i32):
      %next = arith.addi %turn, %one : i32
      scf.yield %next : i32
    }
    %never = arith.cmpi slt, %turns, %zero : i32
    scf.if %never {
      memref.store %zero, %arrived[%c0] : memref<1xi32>
    }
    gpu.return
  }
  gpu.func @too_few(%arrived: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %target = arith.constant 7 : i32
    %ticket = memref.atomic_rmw addi %one, %arrived[%c0] : (i32, memref<1xi32>) -> i32
    %turns = scf.while (%turn = %zero) : (i32) -> i32 {
      %now = memref.atomic_rmw addi %zero, %arrived[%c0] : (i32, memref<1xi32>) -> i32
      %waits = arith.cmpi ult, %now, %target : i32
      scf.condition(%waits) %turn : i32
    } do {
    ^bb0(%turn: i32):
      %next = arith.addi %turn, %zero : i32
      scf.yield %next : i32
    }
    %never = arith.cmpi slt, %turns, %zero : i32
    scf.if %never {
      memref.store %zero, %arrived[%c0] : memref<1xi32>
    }
    gpu.return
  }
  gpu.func @too_few_and_counts(%arrived: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %target = arith.constant 7 : i32
    %ticket = memref.atomic_rmw addi %one, %arrived[%c0] : (i32, memref<1xi32>) -> i32
    %turns = scf.while (%turn = %zero) : (i32) -> i32 {
      %now = memref.atomic_rmw addi %zero, %arrived[%c0] : (i32, memref<1xi32>) -> i32
      %waits = arith.cmpi ult, %now, %target : i32
      scf.condition(%waits) %turn : i32
    } do {
    ^bb0(%turn: i32):
      %next = arith.addi %turn, %one : i32
      scf.yield %next : i32
    }
    %never = arith.cmpi slt, %turns, %zero : i32
    scf.if %never {
      memref.store %zero, %arrived[%c0] : memref<1xi32>
    }
    gpu.return
  }
}
