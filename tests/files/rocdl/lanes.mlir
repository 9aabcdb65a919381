// AMD's ops that move values between lanes. Each lane offers its own number. The values follow the ISA manuals.
gpu.module @kernels {
// Lanes 5, 22, 39 and 56 print: one in each row of 16.
func.func private @is_shown(%lane: i32) -> i1 {
  %c5 = arith.constant 5 : i32
  %c17 = arith.constant 17 : i32
  %place = arith.remui %lane, %c17 : i32
  %shown = arith.cmpi eq, %place, %c5 : i32
  return %shown : i1
}

// RUN: run %s -e reads --block 64 --target gfx942
// LINE: 5: 3 40 15 2 3 2 32
// LINE: 22: 3 40 2 17 19 19 32
// LINE: 39: 3 40 53 32 35 36 32
// LINE: 56: 3 40 40 63 59 53 32
gpu.func @reads() kernel {
  %c0 = arith.constant 0 : i32
  %c3 = arith.constant 3 : i32
  %c12 = arith.constant 12 : i32
  %c40 = arith.constant 40 : i32
  %all = arith.constant -1 : i32
  %below = rocdl.mbcnt.lo %all, %c0 : (i32, i32) -> i32
  %lane = rocdl.mbcnt.hi %all, %below : (i32, i32) -> i32

  %takes_part = arith.cmpi uge, %lane, %c3 : i32
  %first = scf.if %takes_part -> i32 {
    %read = rocdl.readfirstlane %lane : i32
    scf.yield %read : i32
  } else {
    scf.yield %all : i32
  }
  %fortieth = rocdl.readlane %lane, %c40 : (i32, i32) -> i32
  // The address is in bytes, 4 to a lane.
  %address = arith.muli %lane, %c12 : i32
  %permuted = rocdl.ds_bpermute %address, %lane : (i32, i32) -> i32
  %xor_7 = arith.constant 0x1C1F : i32
  %swizzled = rocdl.ds_swizzle %lane, %xor_7 : (i32, i32) -> i32
  %masked = amdgpu.swizzle_bitmode %lane 24 2 1 : i32
  // 0x113 is `row_shr:3`.
  %shifted = rocdl.update.dpp %all, %lane with 0x113, 15, 15, false : i32
  %odd = arith.trunci %lane : i32 to i1
  %ballot = rocdl.ballot %odd : i64
  %ones = math.ctpop %ballot : i64
  %count = arith.trunci %ones : i64 to i32
  %chosen = func.call @is_shown(%lane) : (i32) -> i1
  scf.if %chosen {
    gpu.printf "%d: %d %d %d %d %d %d %d\n", %lane, %first, %fortieth, %permuted, %swizzled, %masked, %shifted, %count
      : i32, i32, i32, i32, i32, i32, i32, i32
  }
  gpu.return
}

// The odd rows or the upper half of the first operand change places with the even rows or the lower half of the second.
// RUN: run %s -e swaps --block 64 --target gfx950
// LINE: 5: 105 121 105 137 21
// LINE: 22: 6 22 122 154 6
// LINE: 39: 139 155 7 39 55
// LINE: 56: 40 56 24 56 40
gpu.func @swaps() kernel {
  %c100 = arith.constant 100 : i32
  %lane = rocdl.workitem.id.x : i32
  %other = arith.addi %lane, %c100 : i32
  %rows = rocdl.permlane16.swap %other, %lane, false, false : (i32, i32) -> <(i32, i32)>
  %rows0 = llvm.extractvalue %rows[0] : !llvm.struct<(i32, i32)>
  %rows1 = llvm.extractvalue %rows[1] : !llvm.struct<(i32, i32)>
  %halves = rocdl.permlane32.swap %other, %lane, false, false : (i32, i32) -> <(i32, i32)>
  %halves0 = llvm.extractvalue %halves[0] : !llvm.struct<(i32, i32)>
  %halves1 = llvm.extractvalue %halves[1] : !llvm.struct<(i32, i32)>
  %partner = amdgpu.permlane_swap %lane 16 : i32
  %chosen = func.call @is_shown(%lane) : (i32) -> i1
  scf.if %chosen {
    gpu.printf "%d: %d %d %d %d %d\n", %lane, %rows0, %rows1, %halves0, %halves1, %partner
      : i32, i32, i32, i32, i32, i32
  }
  gpu.return
}

// RUN: run %s -e rows --block 32 --target gfx1201
// LINE: 5: 26 15 31 31
// LINE: 22: 9 18 2 2
gpu.func @rows() kernel {
  %c3 = arith.constant 3 : i32
  %lane = rocdl.workitem.id.x : i32
  %low = arith.constant 0x89ABCDEF : i32
  %high = arith.constant 0x01234567 : i32
  %mirrored = rocdl.permlanex16 %c3, %lane, %low, %high, false, false : i32, i32
  %place = arith.muli %lane, %c3 : i32
  %within = rocdl.permlane16.var %c3, %lane, %place, false, false : (i32, i32, i32) -> i32
  %across = rocdl.permlanex16.var %c3, %lane, %place, false, false : (i32, i32, i32) -> i32
  %crossed = amdgpu.permlane_var %lane, %place cross(true) : i32
  %chosen = func.call @is_shown(%lane) : (i32) -> i1
  scf.if %chosen {
    gpu.printf "%d: %d %d %d %d\n", %lane, %mirrored, %within, %across, %crossed : i32, i32, i32, i32, i32
  }
  gpu.return
}
}
