// NVIDIA's special registers, and the ops that move values between lanes. The values follow the PTX manual.
gpu.module @kernels {
// Lanes 5 and 22 print: one in each row of 16.
func.func private @is_shown(%lane: i32) -> i1 {
  %c5 = arith.constant 5 : i32
  %c17 = arith.constant 17 : i32
  %place = arith.remui %lane, %c17 : i32
  %shown = arith.cmpi eq, %place, %c5 : i32
  return %shown : i1
}

// RUN: run %s -e lanes --block 32 --target sm_90
// LINE: 5: 12 -1431655766 496 240 31 1
// LINE: 22: 31 -1431655766 496 15728640 4194303 1
gpu.func @lanes() kernel {
  %c4 = arith.constant 4 : i32
  %c9 = arith.constant 9 : i32
  %c31 = arith.constant 31 : i32
  %all = arith.constant -1 : i32
  %lane = nvvm.read.ptx.sreg.laneid : i32
  %odd = arith.trunci %lane : i32 to i1
  %partner = nvvm.shfl.sync bfly %all, %lane, %c9, %c31 : i32 -> i32
  %ballot = nvvm.vote.sync ballot %all, %odd -> i32
  %sum = nvvm.redux.sync add %lane, %all : i32 -> i32
  %quad = arith.divui %lane, %c4 : i32
  %same = nvvm.match.sync any %all, %quad : i32 -> i32
  %below = nvvm.read.ptx.sreg.lanemask.lt : i32
  // PTX does not say which lane is elected, only that one is.
  %elected = nvvm.elect.sync -> i1
  %winners = nvvm.vote.sync ballot %all, %elected -> i32
  %count = math.ctpop %winners : i32
  %chosen = func.call @is_shown(%lane) : (i32) -> i1
  scf.if %chosen {
    gpu.printf "%d: %d %d %d %d %d %d\n", %lane, %partner, %ballot, %sum, %same, %below, %count
      : i32, i32, i32, i32, i32, i32, i32
  }
  gpu.return
}

// RUN: run %s -e sizes --grid 1,3 --block 2,1,4 --target sm_80
// OUT: workgroup 2 of 3, depth 4, 32 lanes
gpu.func @sizes() kernel {
  %workgroup = nvvm.read.ptx.sreg.ctaid.y : i32
  %count = nvvm.read.ptx.sreg.nctaid.y : i32
  %depth = nvvm.read.ptx.sreg.ntid.z : i32
  %lanes = nvvm.read.ptx.sreg.warpsize : i32
  gpu.printf "workgroup %d of %d, depth %d, %d lanes\n", %workgroup, %count, %depth, %lanes : i32, i32, i32, i32
  gpu.return
}

// With `ftz`, a subnormal operand counts as zero.
// RUN: run %s -e reciprocals --block 1 --target sm_80
// LINE: -0.125 inf, 0.25 inf
gpu.func @reciprocals() kernel {
  %x = arith.constant -8.0 : f32
  %subnormal = arith.constant 1.0e-38 : f32
  %0 = nvvm.rcp.approx.ftz.f %x : f32
  %1 = nvvm.rcp.approx.ftz.f %subnormal : f32
  %pair = arith.constant dense<[4.0, 1.0e-38]> : vector<2xf32>
  %inverses = nvgpu.rcp %pair {rounding = approx, ftz} : vector<2xf32>
  %2:2 = vector.to_elements %inverses : vector<2xf32>
  gpu.printf "%g %g, %g %g\n", %0, %1, %2#0, %2#1 : f32, f32, f32, f32
  gpu.return
}
}
