// An id must be below its bound, and a size may equal it.
// RUN: run %s -e ids --block 8 --grid 2
// RUN: run %s -e ids --block 8 --grid 3
// EXIT: 1
// ERR: error[undefined-behavior]: `gpu.grid_dim` is 3, which breaks its `upper_bound` of 2
// RUN: run %s -e ids --block 9 --grid 1
// EXIT: 1
// ERR: `gpu.lane_id` is 8, which breaks its `upper_bound` of 8
func.func @ids() attributes {gpu.kernel} {
  %count = gpu.grid_dim x upper_bound 2
  %lane = gpu.lane_id upper_bound 8
  return
}

// RUN: run %s -e dispatch --grid 4
// RUN: run %s -e dispatch --grid 5
// EXIT: 1
// ERR: `hal.interface.workgroup.id` is 4
func.func @dispatch() {
  %x = hal.interface.workgroup.id[0] upper_bound 4 : index
  return
}

// It is the product of the sizes that `maxntid` bounds.
// RUN: run %s -e most --block 64
// RUN: run %s -e most --block 65
// EXIT: 1
// ERR: error[unsupported-on-target]: the launch has 65 threads in a workgroup, and the kernel's `nvvm.maxntid` needs at most 64
llvm.func @most() attributes {nvvm.kernel, nvvm.maxntid = array<i32: 8, 8>} {
  llvm.return
}

// RUN: run %s -e required --block 8,8
// RUN: run %s -e required --block 64
// EXIT: 1
// ERR: error[unsupported-on-target]: the launch has 64 where the kernel's `nvvm.reqntid` has 8
llvm.func @required() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 8, 8>} {
  llvm.return
}

// RUN: run %s -e flat --block 128
// RUN: run %s -e flat --block 32
// EXIT: 1
// ERR: needs at least 64
llvm.func @flat() attributes {rocdl.kernel, rocdl.flat_work_group_size = "64,128"} {
  llvm.return
}

// RUN: run %s -e known --grid 3
// EXIT: 1
// ERR: error[undefined-behavior]: the launch has 3 where the kernel's `known_grid_size` has 2
func.func @known() attributes {gpu.kernel, gpu.known_grid_size = array<i32: 2, 1, 1>} {
  return
}
