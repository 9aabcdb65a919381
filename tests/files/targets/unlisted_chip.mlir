// Every chip before gfx10 has 64 lanes, also when the host launches the kernel.
// RUN: run %s
// OUT: 64
gpu.module @kernels [#rocdl.target<chip = "gfx803">] {
  gpu.func @size() kernel {
    %n = gpu.subgroup_size : index
    gpu.printf "%d\n", %n : index
    gpu.return
  }
}
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch_func @kernels::@size blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
  return
}
