// A clean run says what ran, for which chip, with which chosen values, and what was looked for.
// SIM-ONLY: the checks do not run on a GPU, and the verdict says that
// RUN: run %s --block 8,2 --target gfx942
// ERR: ran fill (grid 1, block 8x2, subgroups of 64) on gfx942, and chose 64xi64 for %out; the checks found nothing
// RUN: run %s --block 2 --checks data-race --expect '0=2xi64=0 1'
// ERR: on no particular chip; the checks for data-race found nothing, and the others were off, and 1 output is as expected
gpu.module @kernels {
  gpu.func @fill(%out: memref<?xindex>) kernel {
    %thread = gpu.thread_id x
    memref.store %thread, %out[%thread] : memref<?xindex>
    gpu.return
  }
}
