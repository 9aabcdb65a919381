// RUN: run %s -e default_chip
// OUT: 64
gpu.module @a [#rocdl.target] {
  gpu.func @default_chip() kernel {
    %n = gpu.subgroup_size : index
    gpu.printf "%d\n", %n : index
    gpu.return
  }
}

// RUN: run %s -e by_function
// OUT: 64
// RUN: run %s -e usual
// OUT: 32
gpu.module @c [#rocdl.target<chip = "gfx1100">] {
  llvm.func @by_function() attributes {rocdl.kernel, target_features = #llvm.target_features<["+dpp", "+wavefrontsize64"]>} {
    %n = rocdl.wavefrontsize : i32
    gpu.printf "%d\n", %n : i32
    llvm.return
  }
  llvm.func @usual() attributes {rocdl.kernel} {
    %n = rocdl.wavefrontsize : i32
    gpu.printf "%d\n", %n : i32
    llvm.return
  }
}
