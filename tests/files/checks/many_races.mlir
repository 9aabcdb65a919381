// A race is counted up to 1,000. One that first shows long after that is still found.
// RUN: run %s --grid 400 --block 64 --input 0=400x64xi32
// EXIT: 1
// ERR: writes element 1 of %tile
// ERR: this happened 1000 times or more
// ERR: of workgroup (399, 0, 0) writes element 0 of %late
// ERR: this happened 63 times
!tile = memref<64xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @k(%out: memref<400x64xi32>) workgroup(%tile: !tile, %late: !tile) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %last = arith.constant 399 : index
    %t = gpu.thread_id x
    %group = gpu.block_id x
    %own = arith.index_cast %t : index to i32
    memref.store %own, %tile[%t] : !tile
    %peer = arith.xori %t, %c1 : index
    %theirs = memref.load %tile[%peer] : !tile
    %is_last = arith.cmpi eq, %group, %last : index
    %slot = arith.select %is_last, %c0, %t : index
    memref.store %own, %late[%slot] : !tile
    memref.store %theirs, %out[%group, %t] : memref<400x64xi32>
    gpu.return
  }
}
