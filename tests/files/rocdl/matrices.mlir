// AMD's matrix instructions. The values are NumPy's products of operands laid out as the ISA manuals say.
gpu.module @kernels {
// Lanes 5, 22, 39 and 56 print: one in each row of 16.
func.func private @is_shown(%lane: i32) -> i1 {
  %c5 = arith.constant 5 : i32
  %c17 = arith.constant 17 : i32
  %place = arith.remui %lane, %c17 : i32
  %shown = arith.cmpi eq, %place, %c5 : i32
  return %shown : i1
}

func.func private @show(%lane: i32, %values: vector<4xf32>) {
  %x:4 = vector.to_elements %values : vector<4xf32>
  %chosen = func.call @is_shown(%lane) : (i32) -> i1
  scf.if %chosen {
    gpu.printf "%d: %g %g %g %g\n", %lane, %x#0, %x#1, %x#2, %x#3 : i32, f32, f32, f32, f32
  }
  return
}

// Element e of lane l is (l * step + e * e + e * l) mod 7 - 3.
func.func private @pattern(%lane: i32, %step: i32) -> vector<16xf16> {
  %e = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]> : vector<16xi32>
  %threes = arith.constant dense<3> : vector<16xi32>
  %sevens = arith.constant dense<7> : vector<16xi32>
  %start = arith.muli %lane, %step : i32
  %starts = vector.broadcast %start : i32 to vector<16xi32>
  %lanes = vector.broadcast %lane : i32 to vector<16xi32>
  %0 = arith.addi %e, %lanes : vector<16xi32>
  %1 = arith.muli %0, %e : vector<16xi32>
  %2 = arith.addi %1, %starts : vector<16xi32>
  %3 = arith.remui %2, %sevens : vector<16xi32>
  %4 = arith.subi %3, %threes : vector<16xi32>
  %5 = arith.sitofp %4 : vector<16xi32> to vector<16xf16>
  return %5 : vector<16xf16>
}

// RUN: run %s -e dense --block 64 --target gfx942
// LINE: 5: 106 174 312 394
// LINE: 22: 102 183 306 394
// LINE: 39: 118 191 278 407
// LINE: 56: 98 191 270 426
gpu.func @dense() kernel {
  %lane = rocdl.workitem.id.x : i32
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %left = func.call @pattern(%lane, %c2) : (i32, i32) -> vector<16xf16>
  %right = func.call @pattern(%lane, %c3) : (i32, i32) -> vector<16xf16>
  %a = vector.shuffle %left, %left [0, 1, 2, 3] : vector<16xf16>, vector<16xf16>
  %b = vector.shuffle %right, %right [0, 1, 2, 3] : vector<16xf16>, vector<16xf16>
  %c = arith.constant dense<[100.0, 200.0, 300.0, 400.0]> : vector<4xf32>
  %d = rocdl.mfma.f32.16x16x16f16 %a, %b, %c, %c0, %c0, %c0
    : (vector<4xf16>, vector<4xf16>, vector<4xf32>, i32, i32, i32) -> vector<4xf32>
  func.call @show(%lane, %d) : (i32, vector<4xf32>) -> ()
  gpu.return
}

// Byte 1 of the indices, 0xD8, puts a lane's elements of A at places 0 and 2 of one four, and 1 and 3 of the next.
// RUN: run %s -e sparse --block 64 --target gfx942
// LINE: 5: 101 200 306 384
// LINE: 22: 104 188 300 391
// LINE: 39: 113 189 286 411
// LINE: 56: 114 189 278 402
// LINE: 5: 101 200 306 384
// LINE: 22: 104 188 300 391
// LINE: 39: 113 189 286 411
// LINE: 56: 114 189 278 402
gpu.func @sparse() kernel {
  %lane = rocdl.workitem.id.x : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %left = func.call @pattern(%lane, %c2) : (i32, i32) -> vector<16xf16>
  %right = func.call @pattern(%lane, %c3) : (i32, i32) -> vector<16xf16>
  %a = vector.shuffle %left, %left [0, 1, 2, 3] : vector<16xf16>, vector<16xf16>
  %b = vector.shuffle %right, %right [0, 1, 2, 3, 4, 5, 6, 7] : vector<16xf16>, vector<16xf16>
  %c = arith.constant dense<[100.0, 200.0, 300.0, 400.0]> : vector<4xf32>
  %indices = arith.constant 0x4444D844 : i32
  %d = rocdl.smfmac.f32.16x16x32.f16 %a, %b, %c, %indices, %c0, %c1
    : (vector<4xf16>, vector<8xf16>, vector<4xf32>, i32, i32, i32) -> vector<4xf32>
  func.call @show(%lane, %d) : (i32, vector<4xf32>) -> ()
  %bytes = llvm.bitcast %indices : i32 to vector<4xi8>
  %same = amdgpu.sparse_mfma 16x16x32 %a * %b + %c sparse(%bytes : vector<4xi8>) {abid = 1 : i32}
    : vector<4xf16>, vector<8xf16>, vector<4xf32>
  func.call @show(%lane, %same) : (i32, vector<4xf32>) -> ()
  gpu.return
}

// Both inputs are fp4, which is format 4. A lane's 32 elements of A are scaled by 2^(lane mod 3), and all of B by 1/2.
// RUN: run %s -e scaled --block 64 --target gfx950
// LINE: 5: 35.625 415.125 129.75 471.75
// LINE: 22: -117 432.5 191.5 860.25
// LINE: 39: -45.125 575 308.875 692.25
// LINE: 56: -47.25 143.5 58.75 615.5
gpu.func @scaled() kernel {
  %lane = rocdl.workitem.id.x : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c127 = arith.constant 127 : i32
  %words = arith.constant dense<[0x01234567, 0x13579BDF, 0x2468ACE1, 0x7F3B5D19]> : vector<4xi32>
  %lanes = vector.broadcast %lane : i32 to vector<4xi32>
  %a = arith.muli %words, %lanes : vector<4xi32>
  %b = arith.addi %words, %lanes : vector<4xi32>
  %c = arith.constant dense<[100.0, 200.0, 300.0, 400.0]> : vector<4xf32>
  %power = arith.remui %lane, %c3 : i32
  %scale_a = arith.addi %power, %c127 : i32
  %scale_b = arith.constant 0x7E00 : i32
  %d = rocdl.mfma.scale.f32.16x16x128.f8f6f4 %a, %b, %c, %c4, %c4, %c0, %scale_a, %c1, %scale_b
    : (vector<4xi32>, vector<4xi32>, vector<4xf32>, i32, i32, i32, i32, i32, i32) -> vector<4xf32>
  func.call @show(%lane, %d) : (i32, vector<4xf32>) -> ()
  gpu.return
}

// On RDNA3, both rows of 16 lanes hold the same inputs. The last four of a lane's eight results are shown.
// RUN: run %s -e wmma --block 32 --target gfx1100
// LINE: 5: 99 80 117 126
// LINE: 22: 112 129 76 86
gpu.func @wmma() kernel {
  %lane = rocdl.workitem.id.x : i32
  %c16 = arith.constant 16 : i32
  %row = arith.remui %lane, %c16 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %left = func.call @pattern(%row, %c2) : (i32, i32) -> vector<16xf16>
  %right = func.call @pattern(%row, %c3) : (i32, i32) -> vector<16xf16>
  %c = arith.constant dense<100.0> : vector<8xf32>
  %d = rocdl.wmma.f32.16x16x16.f16 %left, %right, %c : (vector<16xf16>, vector<16xf16>, vector<8xf32>) -> vector<8xf32>
  %last = vector.shuffle %d, %d [4, 5, 6, 7] : vector<8xf32>, vector<8xf32>
  func.call @show(%lane, %last) : (i32, vector<4xf32>) -> ()
  gpu.return
}
}
