// After the conversion to LLVM, the module states the launch, and the last two arguments are scratch memory.
// RUN: run %s -e scratch --grid 2 --input 0=4xi32 --expect '0=4xi32=1 0 1 0'
// RUN: run %s -e scratch --grid 2 --input 0=4xi32 --scratch-bytes 4
// EXIT: 1
// ERR: scratch memory
// RUN: run %s -e product --input 0=128x4xf32 --expect 0=128x4xf32=32
// RUN: run %s -e masked --input 0=2xi32=5 --input 1=3xi32=9 --expect '1=3xi32=5 5 9'
// The `.json` beside a file of Triton's cache gives the chip, the workgroup memory and the tensor map.
// RUN: run %S/inputs/cached.llir --input '0=6xi32=1 2 3 4 5 6' --input 1=4xi32 --expect '1=4xi32=5 6 0 0'
// ERR: on sm_90
// RUN: run %S/inputs/cached.llir --input '0=6xi32=1 2 3 4 5 6' --input 1=4xi32 --shared-bytes 20
// EXIT: 1
// ERR: out-of-bounds
// SIM-ONLY: a shader has no wgmma
module attributes {ttg.global_scratch_memory_size = 16 : i32, "ttg.num-warps" = 4 : i32, ttg.profile_scratch_memory_size = 0 : i32, ttg.shared = 256 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  llvm.mlir.global external @global_smem() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>

  // Each warp writes its id to its program's scratch, and the first two then read each other's.
  llvm.func @scratch(%out: !llvm.ptr<1>, %scratch: !llvm.ptr<1>, %profile: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %unused = builtin.unrealized_conversion_cast %out : !llvm.ptr<1> to tensor<4xi32>
    %one = llvm.mlir.constant(1 : i32) : i32
    %rank = nvg.cluster_id
    %warp = ttg.warp_id
    %lane = nvvm.read.ptx.sreg.laneid : i32
    %program = nvvm.read.ptx.sreg.ctaid.x : i32
    %is_first = llvm.icmp "eq" %lane, %rank : i32
    %slot = llvm.getelementptr %scratch[%program, %warp] : (!llvm.ptr<1>, i32, i32) -> !llvm.ptr<1>, !llvm.array<4 x i32>
    llvm.call @__predicated_store_i32(%slot, %warp, %is_first) : (!llvm.ptr<1>, i32, i1) -> ()
    nvvm.barrier0
    %other = llvm.xor %warp, %one : i32
    %theirs = llvm.getelementptr %scratch[%program, %other] : (!llvm.ptr<1>, i32, i32) -> !llvm.ptr<1>, !llvm.array<4 x i32>
    %id = nvg.ld_acquire acquire, gpu, %theirs, %is_first : (!llvm.ptr<1>) -> i32
    %is_early = llvm.icmp "ule" %warp, %one : i32
    %writes = llvm.and %is_first, %is_early : i1
    %own = llvm.getelementptr %out[%program, %warp] : (!llvm.ptr<1>, i32, i32) -> !llvm.ptr<1>, !llvm.array<2 x i32>
    llvm.call @__predicated_store_i32(%own, %id, %writes) : (!llvm.ptr<1>, i32, i1) -> ()
    llvm.return
  }

  // A is ones in registers, and B is 16 x 8 twos in workgroup memory.
  llvm.func @product(%out: !llvm.ptr<1>, %scratch: !llvm.ptr<1>, %profile: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %thread = nvvm.read.ptx.sreg.tid.x : i32
    %two = llvm.mlir.constant(2.0 : f16) : f16
    %tile = llvm.mlir.addressof @global_smem : !llvm.ptr<3>
    %element = llvm.getelementptr %tile[%thread] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, f16
    llvm.store %two, %element : f16, !llvm.ptr<3>
    nvg.fence_async_shared {bCluster = false}
    nvvm.barrier0
    %ones = llvm.mlir.constant([0x3C003C00 : i32, 0x3C003C00 : i32, 0x3C003C00 : i32, 0x3C003C00 : i32]) : !llvm.struct<(i32, i32, i32, i32)>
    %address = llvm.ptrtoint %tile : !llvm.ptr<3> to i32
    %four = llvm.mlir.constant(4 : i32) : i32
    %start = llvm.lshr %address, %four : i32
    %wide = llvm.zext %start : i32 to i64
    %leading = llvm.mlir.constant(0x80000 : i64) : i64
    %descriptor = llvm.or %wide, %leading : i64
    %false = llvm.mlir.constant(false) : i1
    nvg.wgmma_fence
    %pending = nvg.wgmma %ones, %descriptor, %false {eltTypeA = 4 : i32, eltTypeB = 4 : i32, eltTypeC = 7 : i32, k = 16 : i32, layoutA = 0 : i32, layoutB = 1 : i32, m = 64 : i32, n = 8 : i32} : (!llvm.struct<(i32, i32, i32, i32)>, i64, i1) -> !llvm.struct<(f32, f32, f32, f32)>
    nvg.wgmma_commit_group
    %sums = nvg.wgmma_wait_group %pending {pendings = 0 : i32} : !llvm.struct<(f32, f32, f32, f32)>
    %own = llvm.getelementptr %out[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, !llvm.array<4 x f32>
    llvm.store %sums, %own : !llvm.struct<(f32, f32, f32, f32)>, !llvm.ptr<1>
    llvm.return
  }

  llvm.func @masked(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>, %scratch: !llvm.ptr<1>, %profile: !llvm.ptr<1>) attributes {nvvm.kernel} {
    %thread = nvvm.read.ptx.sreg.tid.x : i32
    %two = llvm.mlir.constant(2 : i32) : i32
    %inside = llvm.icmp "ult" %thread, %two : i32
    %source = llvm.getelementptr %in[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
    %target = llvm.getelementptr %out[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
    %x = llvm.call @__predicated_load_i32(%source, %inside, %two) : (!llvm.ptr<1>, i1, i32) -> i32
    llvm.call @__predicated_store_i32(%target, %x, %inside) : (!llvm.ptr<1>, i32, i1) -> ()
    llvm.return
  }

  llvm.func @__predicated_load_i32(!llvm.ptr<1>, i1, i32) -> i32
  llvm.func @__predicated_store_i32(!llvm.ptr<1>, i32, i1)
}
