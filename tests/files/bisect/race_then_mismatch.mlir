// A race that leaves the numbers right does not hide a later miscompile, or a later finding of another kind.
// RUN: bisect %s --block 4 --save %t/bug
// EXIT: 1
// OUT: wrong after Races
// OUT: the checks report data-race there, and its numbers are wrong after Miscompiles
// OUT: the checks also report out-of-bounds after Strays
// OUT: what changed when the numbers went wrong
// OUT: arith.addi
// ERR: data-race
// ERR: error[mismatch]
// ERR: error[out-of-bounds]
// RUN: run %t/bug/mismatch --checks none
// EXIT: 1

// -----// IR Dump After Fine (fine) //----- //
gpu.module @device {
  gpu.func @double(%m: memref<4xi32>, %flag: memref<i32>) kernel {
    %thread = gpu.thread_id x
    %zero = arith.constant 0 : i32
    %two = arith.constant 2 : i32
    %x = memref.load %m[%thread] : memref<4xi32>
    %y = arith.muli %x, %two : i32
    memref.store %y, %m[%thread] : memref<4xi32>
    memref.store %zero, %flag[] : memref<i32>
    gpu.return
  }
}

// -----// IR Dump After Races (races) //----- //
gpu.module @device {
  gpu.func @double(%m: memref<4xi32>, %flag: memref<i32>) kernel {
    %thread = gpu.thread_id x
    %zero = arith.constant 0 : i32
    %two = arith.constant 2 : i32
    %x = memref.load %m[%thread] : memref<4xi32>
    %y = arith.muli %x, %two : i32
    memref.store %y, %m[%thread] : memref<4xi32>
    memref.store %two, %flag[] : memref<i32>
    memref.store %zero, %flag[] : memref<i32>
    gpu.return
  }
}

// -----// IR Dump After Miscompiles (miscompiles) //----- //
gpu.module @device {
  gpu.func @double(%m: memref<4xi32>, %flag: memref<i32>) kernel {
    %thread = gpu.thread_id x
    %zero = arith.constant 0 : i32
    %two = arith.constant 2 : i32
    %x = memref.load %m[%thread] : memref<4xi32>
    %y = arith.addi %x, %two : i32
    memref.store %y, %m[%thread] : memref<4xi32>
    memref.store %two, %flag[] : memref<i32>
    memref.store %zero, %flag[] : memref<i32>
    gpu.return
  }
}

// -----// IR Dump After Strays (strays) //----- //
gpu.module @device {
  gpu.func @double(%m: memref<4xi32>, %flag: memref<i32>) kernel {
    %thread = gpu.thread_id x
    %zero = arith.constant 0 : i32
    %two = arith.constant 2 : i32
    %x = memref.load %m[%thread] : memref<4xi32>
    %y = arith.addi %x, %two : i32
    memref.store %y, %m[%thread] : memref<4xi32>
    memref.store %two, %flag[] : memref<i32>
    memref.store %zero, %flag[] : memref<i32>
    %far = arith.constant 4 : index
    memref.store %y, %m[%far] : memref<4xi32>
    gpu.return
  }
}
