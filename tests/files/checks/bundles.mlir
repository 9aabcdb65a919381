// Many small workgroups run side by side, and stay as separate as ever.
// RUN: run %s -e neighbours --grid 2,4099 --block 8 --input 0=8199xi32=0
// EXIT: 1
// ERR: data-race
// ERR: no barrier orders two workgroups
// RUN: run %s -e overrun --grid 2,4099 --block 8 --input 0=8199xi32=0 --checks none
// OUT: 8199xi32=0 0 0 0 0 0 0 0 … (min 0, max 0
// RUN: run %s -e stuck --grid 2,4099 --block 8 --input 0=8199xi32=0 --checks none
// EXIT: 1
// ERR: thread (5, 0, 0) of workgroup (1, 77, 0) is in a loop that changes nothing
// SIM-ONLY: the kernels are faulty
!tile = memref<8xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  // A barrier does not order a store before the next workgroup's load.
  gpu.func @neighbours(%out: memref<8199xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %one = arith.constant 1 : i32
    %t = gpu.thread_id x
    %x = gpu.block_id x
    %y = gpu.block_id y
    %pair = arith.muli %y, %c2 : index
    %own = arith.addi %pair, %x : index
    %theirs = memref.load %out[%pair] : memref<8199xi32>
    gpu.barrier
    %first = arith.cmpi eq, %t, %c0 : index
    scf.if %first {
      %next = arith.addi %theirs, %one : i32
      memref.store %next, %out[%own] : memref<8199xi32>
    }
    gpu.return
  }

  // Past its own tile, a workgroup reads zero and not the next one's.
  gpu.func @overrun(%out: memref<8199xi32>) workgroup(%tile: !tile) kernel {
    %c8 = arith.constant 8 : index
    %one = arith.constant 1 : i32
    %t = gpu.thread_id x
    %y = gpu.block_id y
    memref.store %one, %tile[%t] : !tile
    gpu.barrier
    %past = arith.addi %t, %c8 : index
    %value = memref.load %tile[%past] : !tile
    memref.store %value, %out[%y] : memref<8199xi32>
    gpu.return
  }

  gpu.func @stuck(%out: memref<8199xi32>) kernel {
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %chosen = arith.constant 1245 : index
    %t = gpu.thread_id x
    %x = gpu.block_id x
    %y = gpu.block_id y
    %row = arith.muli %y, %c16 : index
    %column = arith.muli %x, %c8 : index
    %start = arith.addi %row, %column : index
    %thread = arith.addi %start, %t : index
    %is_chosen = arith.cmpi eq, %thread, %chosen : index
    scf.while : () -> () {
      scf.condition(%is_chosen)
    } do {
      scf.yield
    }
    gpu.return
  }
}
