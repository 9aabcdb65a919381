// Every command that runs a kernel takes `--watch`.
// RUN: profile %s --block 4 --target sm_80 --input 0=4xf32=3 --watch %doubled
// OUT: threads (0, 0, 0) to (3, 0, 0), turn 0: %doubled = 6.0
// RUN: bench %s --backend sim --block 4 --input 0=4xf32=3 --watch %doubled
// OUT: turn 0: %doubled = 6.0
// RUN: bench %s %s --block 4 --watch %doubled
// EXIT: 2
// ERR: needs one file
// RUN: fuzz %s %s --block 4 --cases 2 --input 0=4xf32=3 --watch %doubled
// OUT: turn 0: %doubled = 6.0
// RUN: fuzz %s --reduction add --block 4 --watch %absent
// EXIT: 2
// ERR: is called `%absent`

// A line is one of the log, and a name is one of the first bad dump.
// RUN: bisect %S/../bisect/after_passes.mlir --input 0=1xi32=5 --watch 58 --watch %y
// EXIT: 1
// OUT: line 58, host, turn 0: %by = 3
// OUT: line 60, host, turn 0: %y = 40
// RUN: bisect %S/../bisect/after_passes.mlir --watch %absent
// EXIT: 1
// OUT: nothing was watched
gpu.module @kernels {
  gpu.func @double(%in: memref<4xf32>, %out: memref<4xf32>) kernel {
    %t = gpu.thread_id x
    %x = memref.load %in[%t] : memref<4xf32>
    %doubled = arith.addf %x, %x : f32
    memref.store %doubled, %out[%t] : memref<4xf32>
    gpu.return
  }
}
