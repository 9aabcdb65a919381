; LLVM 14 has typed pointers, and marks its kernels in metadata.
; RUN: run %s --block 2 --input '0=2xf32=1 2' --expect '0=2xf32=2 1'
; SIM-ONLY: it goes through a generic pointer
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [2 x float] undef, align 4

define void @_Z4swapPf(float* nocapture %0) {
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !1
  %3 = getelementptr inbounds float, float* %0, i32 %2
  %4 = load float, float* %3, align 4
  %5 = getelementptr [2 x float], [2 x float]* addrspacecast ([2 x float] addrspace(3)* @tile to [2 x float]*), i32 0, i32 %2
  store float %4, float* %5, align 4
  tail call void @llvm.nvvm.barrier0()
  %6 = xor i32 %2, 1
  %7 = getelementptr [2 x float], [2 x float] addrspace(3)* @tile, i32 0, i32 %6
  %8 = bitcast float addrspace(3)* %7 to i32 addrspace(3)*
  %9 = load i32, i32 addrspace(3)* %8, align 4
  %10 = bitcast float* %3 to i32*
  store i32 %9, i32* %10, align 4
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()

!nvvm.annotations = !{!0}
!0 = !{void (float*)* @_Z4swapPf, !"kernel", i32 1}
!1 = !{i32 0, i32 1024}
