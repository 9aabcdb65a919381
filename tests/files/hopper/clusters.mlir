// RUN: run %s -e in_region --input 0=index=2
// OUT: workgroup 5 is 1 of 2 in cluster 2 of 3
// OUT: the region says 2 and 2
// OUT: registers: 2 3 1 2 1 2
// RUN: run %s -e in_region --input 0=index=4
// EXIT: 1
// ERR: a grid of 6 workgroups cannot be divided into clusters of 4
// RUN: run %s -e alone --block 2
// OUT: passed
// RUN: run %s -e together --block 2 --grid 2
// EXIT: 3
// ERR: between the workgroups of a cluster
func.func @in_region(%size: index) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  gpu.launch clusters(%cx, %cy, %cz) in (%nx = %size, %ny = %c1, %nz = %c1) blocks(%bx, %by, %bz) in (%gx = %c6, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %is_last = arith.cmpi eq, %bx, %c5 : index
    scf.if %is_last {
      %within = gpu.cluster_block_id x
      %workgroups = gpu.cluster_dim_blocks x
      %cluster = gpu.cluster_id x
      %clusters = gpu.cluster_dim x
      gpu.printf "workgroup %d is %d of %d in cluster %d of %d\n", %bx, %within, %workgroups, %cluster, %clusters : index, index, index, index, index
      gpu.printf "the region says %d and %d\n", %cx, %nx : index, index
      %0 = nvvm.read.ptx.sreg.clusterid.x : i32
      %1 = nvvm.read.ptx.sreg.nclusterid.x : i32
      %2 = nvvm.read.ptx.sreg.cluster.ctaid.x : i32
      %3 = nvvm.read.ptx.sreg.cluster.nctaid.x : i32
      %4 = nvvm.read.ptx.sreg.cluster.ctarank : i32
      %5 = nvvm.read.ptx.sreg.cluster.nctarank : i32
      gpu.printf "registers: %d %d %d %d %d %d\n", %0, %1, %2, %3, %4, %5 : i32, i32, i32, i32, i32, i32
    }
    gpu.terminator
  }
  return
}

llvm.func @alone() attributes {nvvm.kernel} {
  nvvm.cluster.arrive {aligned}
  nvvm.cluster.wait {aligned}
  nvvm.fence.sc.cluster
  nvvm.cluster.arrive.relaxed
  nvvm.cluster.wait
  gpu.printf "passed\n"
  llvm.return
}

llvm.func @together() attributes {nvvm.kernel, nvvm.cluster_dim = array<i32: 2, 1, 1>} {
  nvvm.cluster.arrive
  nvvm.cluster.wait
  llvm.return
}
