; SIM-ONLY: inline PTX turns integers into pointers
target triple = "nvptx64-nvidia-cuda"

; A load under a false predicate keeps what its register held.
; RUN: run %s -e predicated --block 4 --input '0=2xi32=5 6' --input 1=4xi32 --expect '1=4xi32=5 6 -1 -1'
define ptx_kernel void @predicated(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {
  %tid = call i32 asm "mov.u32 $0, %tid.x;", "=r"()
  %source = getelementptr i32, ptr addrspace(1) %in, i32 %tid
  %inside = icmp ult i32 %tid, 2
  %x = call i32 asm sideeffect "mov.u32 $0, -1;\0A\09@$2 ld.global.b32 { $0 }, [ $1 + 0 ];", "=r,l,b"(ptr addrspace(1) %source, i1 %inside)
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  call void asm sideeffect "st.global.b32 [$0], $1;", "l,r"(ptr addrspace(1) %own, i32 %x)
  ret void
}

; The sum from 1 to n, in a loop with registers of its own and a tied operand.
; RUN: run %s -e loop --block 3 --input '0=3xi32=1 4 100' --expect '0=3xi32=1001 1010 6050'
define ptx_kernel void @loop(ptr %data) #0 {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %data, i32 %tid
  %n = load i32, ptr %own
  %sum = call i32 asm "{ .reg .pred more; .reg .s32 i; mov.s32 i, $1; again: add.s32 $0, $0, i; sub.s32 i, i, 1; setp.gt.s32 more, i, 0; @more bra again; }", "=r,r,0"(i32 %n, i32 1000)
  store i32 %sum, ptr %own
  ret void
}

; RUN: run %s -e integers --block 1 --input 0=i32=0x12345678 --input 1=6xi32 --expect '1=6xi32=0x12345677 1 0x78563412 0x67 0x12345687 0x14b66dc'
define ptx_kernel void @integers(i32 %x, ptr %out) #0 {
  %all = call { i32, i32, i32, i32, i32, i32 } asm "add.cc.u32 $0, $6, 0xffffffff; addc.u32 $1, 0, 0; prmt.b32 $2, $6, 0, 0x0123; bfe.u32 $3, $6, 4, 8; lop3.b32 $4, $6, 0xff, 0, 0x3c; mul.hi.u32 $5, $6, $6;", "=r,=r,=r,=r,=r,=r,r"(i32 %x)
  store { i32, i32, i32, i32, i32, i32 } %all, ptr %out
  ret void
}

; 1 + 2^-30 and 1 / 3 in each direction, and 2.5 to an integer.
; RUN: run %s -e rounding --block 1 --input 0=f32=1 --input 1=6xi32 --expect '1=6xi32=0x3f800000 0x3f800001 0x3eaaaaaa 0x3eaaaaab 2 3'
define ptx_kernel void @rounding(float %one, ptr %out) #0 {
  %all = call { float, float, float, float, i32, i32 } asm "add.rz.f32 $0, $6, 0f30800000; add.rp.f32 $1, $6, 0f30800000; div.rm.f32 $2, $6, 3.0; div.rp.f32 $3, $6, 3.0; cvt.rni.s32.f32 $4, 2.5; cvt.rpi.s32.f32 $5, 2.5;", "=f,=f,=f,=f,=r,=r,f"(float %one)
  store { float, float, float, float, i32, i32 } %all, ptr %out
  ret void
}

; A literal in a vector has the width of its share.
; RUN: run %s -e packing --block 1 --input 0=i16=0x3fc0 --input 1=1xf32 --expect 1=1xf32=1.5
define ptx_kernel void @packing(i16 %bits, ptr %out) #0 {
  %x = call float asm "mov.b32 $0, {0, $1};", "=f,h"(i16 %bits)
  store float %x, ptr %out
  ret void
}

; The bytes are 0x80, 0x7f, 0xff and 1, from the highest.
; RUN: run %s -e video --block 1 --input 0=i32=0x807fff01 --input 1=5xi32 --expect '1=5xi32=0x817f0002 0xc040ff01 517 0x01000100 23'
define ptx_kernel void @video(i32 %x, ptr %out) #0 {
  %all = call { i32, i32, i32, i32, i32 } asm "vadd4.s32.s32.s32.sat $0, $5, 0x01010101, 0; vavrg4.s32.s32.s32 $1, $5, 0, 0; vabsdiff4.u32.u32.u32.add $2, $5, 0, 6; vset4.s32.s32.lt $3, $5, 0, 0; vshr.u32.u32.u32.clamp.add $4, $5, 27, 7;", "=r,=r,=r,=r,=r,r"(i32 %x)
  store { i32, i32, i32, i32, i32 } %all, ptr %out
  ret void
}

; A loop that waits for the clock ends, and the driver's part of workgroup memory can be used.
; RUN: run %s -e delay --block 1 --input 0=1xi32 --expect 0=1xi32=7
define ptx_kernel void @delay(ptr %out) #0 {
  %x = call i32 asm sideeffect "{ .reg .u64 now; .reg .u32 base; .reg .pred early; mov.u32 base, %reserved_smem_offset_1; st.shared.u32 [base], 7; again: mov.u64 now, %clock64; setp.lt.u64 early, now, 100000; @early bra again; ld.shared.u32 $0, [base]; }", "=r"()
  store i32 %x, ptr %out
  ret void
}

; RUN: run %s -e unknown --block 1
; EXIT: 3
; ERR: the PTX instruction `tcgen05.fence::before_thread_sync`
define ptx_kernel void @unknown() #0 {
  call void asm sideeffect "tcgen05.fence::before_thread_sync;", ""()
  ret void
}

@tile = internal addrspace(3) global [4 x i32] undef, align 128
@barrier = internal addrspace(3) global i64 undef, align 8

; TMA loads the box at 4. Without the wait, to read it is a race.
; RUN: run %s -e tma --block 1 --tensor-map 0=4 --input '0=6xi32=1 2 3 4 5 6' --input 1=4xi32 --input 2=i1=1 --expect '1=4xi32=5 6 0 0'
; RUN: run %s -e tma --block 1 --tensor-map 0=4 --input '0=6xi32=1 2 3 4 5 6' --input 1=4xi32 --input 2=i1=0
; EXIT: 1
; ERR: data-race
define ptx_kernel void @tma(ptr byval([128 x i8]) align 64 "nvvm.grid_constant" %map, ptr %out, i1 %waits) #0 {
  call void asm sideeffect "mbarrier.init.shared::cta.b64 [$0], 1; fence.proxy.async; mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], 16;", "r"(ptr addrspace(3) @barrier)
  call void asm sideeffect "cp.async.bulk.tensor.1d.shared::cta.global.mbarrier::complete_tx::bytes [$0], [$1, {$2}], [$3];", "r,l,r,r"(ptr addrspace(3) @tile, ptr %map, i32 4, ptr addrspace(3) @barrier)
  call void asm sideeffect "{ .reg .pred done; @!$1 bra end; again: mbarrier.try_wait.parity.shared::cta.b64 done, [$0], 0; @!done bra again; end: }", "r,b"(ptr addrspace(3) @barrier, i1 %waits)
  %box = load <4 x i32>, ptr addrspace(3) @tile
  store <4 x i32> %box, ptr %out, align 4
  ret void
}

; The same instructions as intrinsics. The box is stored to its neighbour's place.
; RUN: run %s -e tma_intrinsics --block 1 --tensor-map 0=4 --input '0=8xi32=1 2 3 4 5 6 7 8' --input 1=4xi32 --expect '0=8xi32=6 8 10 12 5 6 7 8' --expect '1=4xi32=5 6 7 8'
define ptx_kernel void @tma_intrinsics(ptr %map, ptr addrspace(1) %out) #0 {
entry:
  call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) @barrier, i32 1)
  call void @llvm.nvvm.fence.proxy.async()
  %state = call i64 @llvm.nvvm.mbarrier.arrive.expect.tx.scope.cta.space.cta(ptr addrspace(3) @barrier, i32 16)
  call void @llvm.nvvm.cp.async.bulk.tensor.g2s.cta.tile.1d(ptr addrspace(3) @tile, ptr addrspace(3) @barrier, ptr %map, i32 4, i64 0, i1 false)
  br label %wait
wait:
  %done = call i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3) @barrier, i64 %state)
  br i1 %done, label %exit, label %wait
exit:
  call void @llvm.nvvm.cp.async.bulk.tensor.reduce.add.tile.1d(ptr addrspace(3) @tile, ptr %map, i32 0, i64 0, i1 false)
  call void @llvm.nvvm.cp.async.bulk.shared.cta.to.global(ptr addrspace(1) %out, ptr addrspace(3) @tile, i32 16, i64 0, i1 false)
  call void @llvm.nvvm.cp.async.bulk.commit.group()
  call void @llvm.nvvm.cp.async.bulk.wait.group(i32 0)
  ret void
}

attributes #0 = { "target-cpu"="sm_90a" }
