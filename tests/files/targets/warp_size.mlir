// Once a kernel is lowered to NVVM its warps have 32 lanes, whatever its export says. Before that, the size matters.
// RUN: run %s -e lowered --input 0=64xi32=0
// ERR: subgroups of 32
// RUN: run %s -e unlowered
// EXIT: 1
// ERR: has subgroups of 64 lanes, and those of sm_80 have 32
hal.executable private @kernels {
  hal.executable.variant public @cuda target(<"cuda", "cuda-nvptx-fb", {target_arch = "sm_80"}>) {
    hal.executable.export public @lowered ordinal(0)
        attributes {subgroup_size = 64 : index, workgroup_size = [64 : index, 1 : index, 1 : index]}
    hal.executable.export public @unlowered ordinal(1)
        attributes {subgroup_size = 64 : index, workgroup_size = [64 : index, 1 : index, 1 : index]}
    builtin.module {
      llvm.func @lowered(%out: !llvm.ptr<1>) attributes {nvvm.kernel} {
        %thread = nvvm.read.ptx.sreg.tid.x : i32
        %lane = nvvm.read.ptx.sreg.laneid : i32
        %place = llvm.getelementptr %out[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
        llvm.store %lane, %place : i32, !llvm.ptr<1>
        llvm.return
      }
      func.func @unlowered() {
        %lane = gpu.lane_id
        return
      }
    }
  }
}
