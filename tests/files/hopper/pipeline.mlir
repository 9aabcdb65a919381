// A producer warp feeds a warp group through two buffers. Each bit of the argument leaves out one synchronisation.
// SIM-ONLY: WGSL has no mbarrier
// RUN: run %s --target sm_90 --input 0=i32=0
// OUT: wrong:
// OUT: 0
// RUN: run %s --target sm_90 --input 0=i32=1
// EXIT: 1
// ERR: an unwritten value of dynamic workgroup memory
// RUN: run %s --target sm_90 --input 0=i32=2
// EXIT: 1
// ERR: data-race
// ERR: or the arrival that releases the buffer, after that wait
// RUN: run %s --target sm_90 --input 0=i32=4
// EXIT: 1
// ERR: waits for a phase of an mbarrier that cannot end
// ERR: 1 of its 1 arrivals and 16384 of its 16400 bytes
// RUN: run %s --target sm_90 --input 0=i32=8
// EXIT: 1
// ERR: hang
// ERR: which has 0 of its 128 arrivals
// RUN: run %s --target sm_80 --input 0=i32=0
// EXIT: 1
// ERR: unsupported-on-target
!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 2>
!map = !nvgpu.tensormap.descriptor<tensor = memref<64x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!tile = memref<64x64xf16, #gpu.address_space<workgroup>>
!matrix = !nvgpu.warpgroup.descriptor<tensor = memref<64x64xf16, 3>>
!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>

func.func private @keeps(%faults: i32, %bit: i32) -> i1 {
  %zero = arith.constant 0 : i32
  %set = arith.andi %faults, %bit : i32
  %keeps = arith.cmpi eq, %set, %zero : i32
  return %keeps : i1
}

func.func private @pattern(%row: index, %column: index) -> f16 {
  %mixed = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3 + i floordiv 5) mod 9 - 4)>(%row, %column)
  %integer = arith.index_cast %mixed : index to i32
  %value = arith.sitofp %integer : i32 to f16
  return %value : f16
}

func.func @main(%faults: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %c160 = arith.constant 160 : index
  %c296 = arith.constant 296 : index
  %bit0 = arith.constant 1 : i32
  %bit1 = arith.constant 2 : i32
  %bit2 = arith.constant 4 : i32
  %bit3 = arith.constant 8 : i32
  %waits_for_tiles = call @keeps(%faults, %bit0) : (i32, i32) -> i1
  %waits_for_product = call @keeps(%faults, %bit1) : (i32, i32) -> i1
  %counts_right = call @keeps(%faults, %bit2) : (i32, i32) -> i1
  %releases = call @keeps(%faults, %bit3) : (i32, i32) -> i1

  // The last of the five steps hangs over the edge.
  %a = memref.alloc() : memref<64x296xf16>
  %b = memref.alloc() : memref<296x64xf16>
  %got = memref.alloc() : memref<64x64xf32>
  %wanted = memref.alloc() : memref<64x64xf32>
  scf.for %i = %c0 to %c64 step %c1 {
    scf.for %k = %c0 to %c296 step %c1 {
      %x = func.call @pattern(%i, %k) : (index, index) -> f16
      %y = func.call @pattern(%k, %i) : (index, index) -> f16
      memref.store %x, %a[%i, %k] : memref<64x296xf16>
      memref.store %y, %b[%k, %i] : memref<296x64xf16>
    }
  }
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%wanted : memref<64x64xf32>)
  linalg.matmul ins(%a, %b : memref<64x296xf16>, memref<296x64xf16>) outs(%wanted : memref<64x64xf32>)
  %any_a = memref.cast %a : memref<64x296xf16> to memref<*xf16>
  %any_b = memref.cast %b : memref<296x64xf16> to memref<*xf16>
  %map_a = nvgpu.tma.create.descriptor %any_a box[%c64, %c64] : memref<*xf16> -> !map
  %map_b = nvgpu.tma.create.descriptor %any_b box[%c64, %c64] : memref<*xf16> -> !map

  %size = arith.constant 32768 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tid, %ty, %tz) in (%sx = %c160, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %size {
    %shared = gpu.dynamic_shared_memory : !bytes
    %full = nvgpu.mbarrier.create -> !barriers
    %empty = nvgpu.mbarrier.create -> !barriers
    %is_first = arith.cmpi eq, %tid, %c0 : index
    scf.for %slot = %c0 to %c2 step %c1 {
      nvgpu.mbarrier.init %full[%slot], %c1, predicate = %is_first : !barriers
      nvgpu.mbarrier.init %empty[%slot], %c128, predicate = %is_first : !barriers
    }
    nvgpu.tma.prefetch.descriptor %map_a, predicate = %is_first : !map
    nvgpu.tma.fence.descriptor %map_b : !map
    gpu.barrier
    %is_producer = arith.cmpi eq, %tid, %c128 : index
    %is_consumer = arith.cmpi ult, %tid, %c128 : index
    scf.if %is_consumer {
      %start = nvgpu.warpgroup.mma.init.accumulator -> !sums
      %total = scf.for %step = %c0 to %c5 step %c1 iter_args(%sums = %start) -> !sums {
        %slot = arith.remui %step, %c2 : index
        %round = arith.divui %step, %c2 : index
        %parity = arith.index_cast %round : index to i1
        scf.if %waits_for_tiles {
          nvgpu.mbarrier.try_wait.parity %full[%slot], %parity, %c64 : !barriers
        }
        %at_a = affine.apply affine_map<(slot) -> (slot * 16384)>(%slot)
        %at_b = affine.apply affine_map<(slot) -> (slot * 16384 + 8192)>(%slot)
        %tile_a = memref.view %shared[%at_a][] : !bytes to !tile
        %tile_b = memref.view %shared[%at_b][] : !bytes to !tile
        %left = nvgpu.warpgroup.generate.descriptor %tile_a, %map_a : !tile, !map -> !matrix
        %right = nvgpu.warpgroup.generate.descriptor %tile_b, %map_b : !tile, !map -> !matrix
        %next = nvgpu.warpgroup.mma %left, %right, %sums {transposeB} : !matrix, !matrix, !sums -> !sums
        scf.if %waits_for_product {
          nvvm.wgmma.wait.group.sync.aligned 0
        }
        scf.if %releases {
          %token = nvgpu.mbarrier.arrive %empty[%slot] : !barriers -> !nvgpu.mbarrier.token
        }
        scf.yield %next : !sums
      }
      nvgpu.warpgroup.mma.store %total, %got : !sums to memref<64x64xf32>
    }
    scf.if %is_producer {
      scf.for %step = %c0 to %c5 step %c1 {
        %slot = arith.remui %step, %c2 : index
        %round = affine.apply affine_map<(step) -> (step floordiv 2 + 1)>(%step)
        %parity = arith.index_cast %round : index to i1
        nvgpu.mbarrier.try_wait.parity %empty[%slot], %parity, %c64 : !barriers
        %right = arith.constant 16384 : index
        %wrong = arith.constant 16400 : index
        %bytes = arith.select %counts_right, %right, %wrong : index
        nvgpu.mbarrier.arrive.expect_tx %full[%slot], %bytes : !barriers
        %k = arith.muli %step, %c64 : index
        %at_a = affine.apply affine_map<(slot) -> (slot * 16384)>(%slot)
        %at_b = affine.apply affine_map<(slot) -> (slot * 16384 + 8192)>(%slot)
        %tile_a = memref.view %shared[%at_a][] : !bytes to !tile
        %tile_b = memref.view %shared[%at_b][] : !bytes to !tile
        nvgpu.tma.async.load %map_a[%k, %c0], %full[%slot] to %tile_a : !map, !barriers -> !tile
        nvgpu.tma.async.load %map_b[%c0, %k], %full[%slot] to %tile_b : !map, !barriers -> !tile
      }
    }
    gpu.terminator
  }

  %errors = scf.for %at = %c0 to %c64 step %c1 iter_args(%before = %c0) -> index {
    %after = scf.for %column = %c0 to %c64 step %c1 iter_args(%count = %before) -> index {
      %x = memref.load %got[%at, %column] : memref<64x64xf32>
      %y = memref.load %wanted[%at, %column] : memref<64x64xf32>
      %differs = arith.cmpf une, %x, %y : f32
      %one = arith.index_castui %differs : i1 to index
      %more = arith.addi %count, %one : index
      scf.yield %more : index
    }
    scf.yield %after : index
  }
  vector.print str "wrong: "
  vector.print %errors : index
  return
}
