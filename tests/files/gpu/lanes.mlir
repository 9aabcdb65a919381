// Ids, and the portable ops that move values between lanes.
gpu.module @kernels {
// Lanes 5 and 22 print: one in each row of 16.
func.func private @is_shown(%lane: i32) -> i1 {
  %c5 = arith.constant 5 : i32
  %c17 = arith.constant 17 : i32
  %place = arith.remui %lane, %c17 : i32
  %shown = arith.cmpi eq, %place, %c5 : i32
  return %shown : i1
}

// RUN: run %s -e lanes --block 16,2 --subgroup-size 32
// LINE: 5: 18 9 -1431655766 2 32
// LINE: 22: 3 9 -1431655766 2 32
gpu.func @lanes() kernel {
  %c9 = arith.constant 9 : i32
  %id = gpu.lane_id
  %lane = arith.index_cast %id : index to i32
  %odd = arith.trunci %lane : i32 to i1
  %rotated, %valid = gpu.rotate %lane, 13, 32 : i32
  %ninth = gpu.subgroup_broadcast %lane, specific_lane %c9 : i32
  %ballot = gpu.ballot %odd : i32
  %block = gpu.block_dim y
  %rows = arith.index_cast %block : index to i32
  %subgroup = gpu.subgroup_size : index
  %size = arith.index_cast %subgroup : index to i32
  %chosen = func.call @is_shown(%lane) : (i32) -> i1
  scf.if %chosen {
    gpu.printf "%d: %d %d %d %d %d\n", %lane, %rotated, %ninth, %ballot, %rows, %size : i32, i32, i32, i32, i32, i32
  }
  gpu.return
}
}
