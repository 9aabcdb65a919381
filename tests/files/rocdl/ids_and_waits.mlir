// AMD's ids, waits and scheduling hints.
!tile = memref<128xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
// RUN: run %s -e sizes --grid 1,3 --block 32,2 --target gfx1201
// OUT: thread 31 1: block 32 2, grid 1 3, wave 1 of 32 lanes
gpu.func @sizes() kernel {
  %x = rocdl.workitem.id.x : i32
  %y = rocdl.workitem.id.y : i32
  %block_x = rocdl.workgroup.dim.x : i32
  %block_y = rocdl.workgroup.dim.y : i32
  %grid_x = rocdl.grid.dim.x : i32
  %grid_y = rocdl.grid.dim.y : i32
  %wave = rocdl.wave.id : i32
  %lanes = rocdl.wavefrontsize : i32
  gpu.printf "thread %d %d: block %d %d, grid %d %d, wave %d of %d lanes\n",
    %x, %y, %block_x, %block_y, %grid_x, %grid_y, %wave, %lanes : i32, i32, i32, i32, i32, i32, i32, i32
  gpu.return
}

// Each exchange through memory is ordered by the ops before it, or it would be a race. Scheduling hints change nothing.
// RUN: run %s -e gfx9 --block 128 --target gfx942 --input 0=128xi32=0
// LINE: 0 reads 127, 126 and 1
gpu.func @gfx9(%data: memref<128xi32>) workgroup(%first: !tile, %second: !tile) kernel {
  %tid = gpu.thread_id x
  %mirror = affine.apply affine_map<(thread) -> (127 - thread)>(%tid)
  %c1 = arith.constant 1 : index
  %neighbour = arith.xori %tid, %c1 : index
  %own = arith.index_cast %tid : index to i32
  rocdl.iglp.opt 0
  rocdl.s.setprio 1
  memref.store %own, %data[%tid] : memref<128xi32>
  rocdl.barrier
  %a = memref.load %data[%mirror] : memref<128xi32>
  rocdl.sched.barrier 0
  rocdl.sched.group.barrier 8, 1, 0
  amdgpu.sched_barrier allow = <valu>
  memref.store %a, %first[%tid] : !tile
  rocdl.wave.barrier
  %b = memref.load %first[%neighbour] : !tile
  rocdl.s.sleep 1
  rocdl.s.nop 0
  memref.store %b, %second[%tid] : !tile
  rocdl.s.waitcnt 0
  rocdl.s.barrier
  %c = memref.load %second[%mirror] : !tile
  gpu.printf "%d reads %d, %d and %d\n", %own, %a, %b, %c : i32, i32, i32, i32
  gpu.return
}

// RUN: run %s -e gfx12 --block 64 --target gfx1201 --input 0=64xi32=0
// LINE: 0 reads 63 and 63
gpu.func @gfx12(%data: memref<64xi32>) workgroup(%tile: !tile) kernel {
  %tid = gpu.thread_id x
  %mirror = affine.apply affine_map<(thread) -> (63 - thread)>(%tid)
  %own = arith.index_cast %tid : index to i32
  memref.store %own, %data[%tid] : memref<64xi32>
  memref.store %own, %tile[%tid] : !tile
  rocdl.s.wait.expcnt 0
  rocdl.s.wait.loadcnt 0
  rocdl.s.wait.storecnt 0
  rocdl.s.wait.dscnt 0
  rocdl.s.barrier.signal id = -1
  rocdl.s.barrier.wait id = -1
  %a = memref.load %data[%mirror] : memref<64xi32>
  %b = memref.load %tile[%mirror] : !tile
  gpu.printf "%d reads %d and %d\n", %own, %a, %b : i32, i32, i32
  gpu.return
}
}
