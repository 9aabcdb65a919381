// RUN: run %s -e other_size
// EXIT: 1
// ERR: the launch has 2 where the kernel's `known_block_size` has 64
// RUN: run %s -e compiled
// EXIT: 3
// ERR: a kernel that is already a binary
gpu.binary @objects [#gpu.object<#nvvm.target, "">]

gpu.module @kernels {
  gpu.func @fixed() kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    gpu.return
  }
}

func.func @other_size() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch_func @kernels::@fixed blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
  return
}

func.func @compiled() {
  %c1 = arith.constant 1 : index
  gpu.launch_func @objects::@fixed blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
  return
}
