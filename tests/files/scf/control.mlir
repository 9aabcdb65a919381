// Lanes take their own ways through loops and switches.
// RUN: run %s --block 6 --expect "0=6xi32=0 1 7 2 5 8" --expect "1=6xi32=10 -1 -1 30 40 -1" --expect "2=6xi32=0 0 3 12 30 60"
gpu.module @kernels {
  gpu.func @control(%steps: memref<6xi32>, %cases: memref<6xi32>, %sums: memref<6xi32>) kernel {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %lane = arith.index_cast %t : index to i32
    %start = arith.addi %lane, %one : i32

    %collatz:2 = scf.while (%x = %start, %count = %zero) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi ne, %x, %one : i32
      scf.condition(%more) %count, %x : i32, i32
    } do {
    ^bb0(%count: i32, %x: i32):
      %odd = arith.trunci %x : i32 to i1
      %next = scf.if %odd -> i32 {
        %tripled = arith.muli %x, %three : i32
        %raised = arith.addi %tripled, %one : i32
        scf.yield %raised : i32
      } else {
        %half = arith.shrui %x, %one : i32
        scf.yield %half : i32
      }
      %counted = arith.addi %count, %one : i32
      scf.yield %next, %counted : i32, i32
    }
    memref.store %collatz#0, %steps[%t] : memref<6xi32>

    %picked = scf.index_switch %t -> i32
    case 4 {
      %v = arith.constant 40 : i32
      scf.yield %v : i32
    }
    case 0 {
      %v = arith.constant 10 : i32
      scf.yield %v : i32
    }
    case 3 {
      %v = arith.constant 30 : i32
      scf.yield %v : i32
    }
    default {
      %v = arith.constant -1 : i32
      scf.yield %v : i32
    }
    memref.store %picked, %cases[%t] : memref<6xi32>

    %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%t, %c3) step (%c1, %c1) init (%zero) -> i32 {
      %limit = arith.index_cast %i : index to i32
      %triangle = scf.for unsigned %k = %zero to %limit step %one iter_args(%acc = %zero) -> (i32) : i32 {
        %term = arith.addi %k, %one : i32
        %next = arith.addi %acc, %term : i32
        scf.yield %next : i32
      }
      scf.reduce(%triangle : i32) {
      ^bb0(%a: i32, %b: i32):
        %both = arith.addi %a, %b : i32
        scf.reduce.return %both : i32
      }
    }
    memref.store %sum, %sums[%t] : memref<6xi32>
    gpu.return
  }
}
