// A host program, as one gives it to mlir-runner: counts the last digits of the first 1024 squares.
//
//   warpcheck run examples/histogram.mlir
!counts = memref<10xi32, #gpu.address_space<workgroup>>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %c256 = arith.constant 256 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %totals = gpu.alloc host_shared () : memref<10xi32>
  gpu.memset %totals, %zero : memref<10xi32>, i32

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) workgroup(%counts: !counts) {
    %owns_digit = arith.cmpi ult, %tx, %c10 : index
    scf.if %owns_digit {
      memref.store %zero, %counts[%tx] : !counts
    }
    gpu.barrier
    %number = gpu.global_id x
    %square = arith.muli %number, %number : index
    %digit = arith.remui %square, %c10 : index
    memref.atomic_rmw addi %one, %counts[%digit] : (i32, !counts) -> i32
    gpu.barrier
    scf.if %owns_digit {
      %count = memref.load %counts[%tx] : !counts
      memref.atomic_rmw addi %count, %totals[%tx] : (i32, memref<10xi32>) -> i32
    }
    gpu.terminator
  }

  %unranked = memref.cast %totals : memref<10xi32> to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  gpu.dealloc %totals : memref<10xi32>
  return
}

func.func private @printMemrefI32(memref<*xi32>)
