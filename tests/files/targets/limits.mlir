// RUN: run %s -e shared --block 64 --target gfx950
// RUN: run %s -e shared --block 64 --target gfx942
// EXIT: 1
// ERR: the launch of `shared` has 100000 bytes of workgroup memory, and gfx942 allows 65536
// RUN: run %s -e shared --block 1,1,128 --target sm_80
// EXIT: 1
// ERR: 128 threads along z in a workgroup, and sm_80 allows 64
// RUN: run %s -e shared --block 64 --subgroup-size 32 --target gfx950
// EXIT: 1
// ERR: has subgroups of 32 lanes, and those of gfx950 have 64
// RUN: run %s -e shared --target gfx9000
// EXIT: 2
// ERR: the known ones are gfx900
// A chip that only the IR names does not stop the run.
// RUN: run %s -e shared --block 64
gpu.module @kernels [#rocdl.target<chip = "gfx9000">] {
  gpu.func @shared() workgroup(%tile: memref<25000xf32, #gpu.address_space<workgroup>>) kernel {
    %one = arith.constant 1.0 : f32
    %tid = gpu.thread_id x
    memref.store %one, %tile[%tid] : memref<25000xf32, #gpu.address_space<workgroup>>
    gpu.return
  }
}
