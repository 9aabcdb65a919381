// Counts the turns of x * x + c until x leaves (-2, 2), so that each lane loops for a time of its own.
gpu.module @kernels {
  gpu.func @escape_times(%seeds: memref<65536xf32>, %times: memref<65536xi32>) kernel
      attributes {known_grid_size = array<i32: 256, 1, 1>, known_block_size = array<i32: 256, 1, 1>} {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %most = arith.constant 200 : i32
    %two = arith.constant 2.0 : f32
    %i = gpu.global_id x
    %c = memref.load %seeds[%i] : memref<65536xf32>
    %end:2 = scf.while (%x = %c, %turns = %zero) : (f32, i32) -> (f32, i32) {
      %size = math.absf %x : f32
      %inside = arith.cmpf olt, %size, %two : f32
      %early = arith.cmpi slt, %turns, %most : i32
      %goes_on = arith.andi %inside, %early : i1
      scf.condition(%goes_on) %x, %turns : f32, i32
    } do {
    ^bb0(%x: f32, %turns: i32):
      %square = arith.mulf %x, %x : f32
      %next = arith.addf %square, %c : f32
      %more = arith.addi %turns, %one : i32
      scf.yield %next, %more : f32, i32
    }
    memref.store %end#1, %times[%i] : memref<65536xi32>
    gpu.return
  }
}
