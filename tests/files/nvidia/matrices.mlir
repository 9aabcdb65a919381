// NVIDIA's matrix instructions. The values are NumPy's products of operands laid out as the PTX manual says.
!pair = vector<2xf16>
!four = !llvm.struct<(f32, f32, f32, f32)>
!input = !llvm.struct<(!pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair)>
!sums = !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
!tile = memref<32x8xf16, #gpu.address_space<workgroup>>

gpu.module @kernels {
// Lanes 5 and 22 print: one in each row of 16.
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

// RUN: run %s -e mma --block 32 --target sm_80
// LINE: 5: 105 180 301 408
// LINE: 22: 106 225 272 395
gpu.func @mma() kernel {
  %lane = nvvm.read.ptx.sreg.laneid : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %left = func.call @pattern(%lane, %c2) : (i32, i32) -> vector<16xf16>
  %right = func.call @pattern(%lane, %c3) : (i32, i32) -> vector<16xf16>
  %a0 = vector.shuffle %left, %left [0, 1] : vector<16xf16>, vector<16xf16>
  %a1 = vector.shuffle %left, %left [2, 3] : vector<16xf16>, vector<16xf16>
  %b = vector.shuffle %right, %right [0, 1] : vector<16xf16>, vector<16xf16>
  %c = arith.constant dense<[100.0, 200.0, 300.0, 400.0]> : vector<4xf32>
  %sum:4 = vector.to_elements %c : vector<4xf32>
  %d = nvvm.mma.sync A[%a0, %a1] B[%b] C[%sum#0, %sum#1, %sum#2, %sum#3]
    {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 8>}
    : (!pair, !pair, f32) -> !four
  %d0 = llvm.extractvalue %d[0] : !four
  %d1 = llvm.extractvalue %d[1] : !four
  %d2 = llvm.extractvalue %d[2] : !four
  %d3 = llvm.extractvalue %d[3] : !four
  %all = vector.from_elements %d0, %d1, %d2, %d3 : vector<4xf32>
  func.call @show(%lane, %all) : (i32, vector<4xf32>) -> ()
  gpu.return
}

// Lane 8m + r gives row r of matrix m, and lane 4r + t gets its columns 2t and 2t + 1.
// RUN: run %s -e ldmatrix --block 32 --target sm_80
// LINE: 5: -2 -3 2 2
// LINE: 22: 1 1 0 1
gpu.func @ldmatrix() workgroup(%tile: !tile) kernel {
  %lane = nvvm.read.ptx.sreg.laneid : i32
  %tid = gpu.thread_id x
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : i32
  %left = func.call @pattern(%lane, %c2) : (i32, i32) -> vector<16xf16>
  %row = vector.shuffle %left, %left [0, 1, 2, 3, 4, 5, 6, 7] : vector<16xf16>, vector<16xf16>
  vector.store %row, %tile[%tid, %c0] : !tile, vector<8xf16>
  gpu.barrier
  %read = nvgpu.ldmatrix %tile[%tid, %c0] {numTiles = 2 : i32, transpose = false} : !tile -> vector<2x2xf16>
  %flat = vector.shape_cast %read : vector<2x2xf16> to vector<4xf16>
  %wide = arith.extf %flat : vector<4xf16> to vector<4xf32>
  func.call @show(%lane, %wide) : (i32, vector<4xf32>) -> ()
  gpu.return
}

// Lane l writes row l of A and column l of B. Lanes from 16 up write past those matrices. Lane l shows elements
// 8l to 8l + 3 of the result, in row-major order.
// RUN: run %s -e wmma --block 32 --target sm_80 --input 0=512xf16=0 --input 1=512xf16=0 --input 2=256xf32=0
// LINE: 5: 80 106 90 116
// LINE: 22: 100 120 77 111
llvm.func @wmma(%a: !llvm.ptr, %b: !llvm.ptr, %out: !llvm.ptr) attributes {gpu.kernel} {
  %lane = nvvm.read.ptx.sreg.laneid : i32
  %stride = arith.constant 16 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %left = func.call @pattern(%lane, %c2) : (i32, i32) -> vector<16xf16>
  %right = func.call @pattern(%lane, %c3) : (i32, i32) -> vector<16xf16>
  %row = llvm.getelementptr %a[%lane] : (!llvm.ptr, i32) -> !llvm.ptr, vector<16xf16>
  %column = llvm.getelementptr %b[%lane] : (!llvm.ptr, i32) -> !llvm.ptr, vector<16xf16>
  llvm.store %left, %row : vector<16xf16>, !llvm.ptr
  llvm.store %right, %column : vector<16xf16>, !llvm.ptr
  nvvm.barrier0

  %fragment_a = nvvm.wmma.load %a, %stride {m = 16 : i32, n = 16 : i32, k = 16 : i32, eltype = #nvvm.mma_type<f16>,
    frag = #nvvm.mma_frag<a>, layout = #nvvm.mma_layout<row>} : (!llvm.ptr) -> !input
  %a0 = llvm.extractvalue %fragment_a[0] : !input
  %a1 = llvm.extractvalue %fragment_a[1] : !input
  %a2 = llvm.extractvalue %fragment_a[2] : !input
  %a3 = llvm.extractvalue %fragment_a[3] : !input
  %a4 = llvm.extractvalue %fragment_a[4] : !input
  %a5 = llvm.extractvalue %fragment_a[5] : !input
  %a6 = llvm.extractvalue %fragment_a[6] : !input
  %a7 = llvm.extractvalue %fragment_a[7] : !input
  %fragment_b = nvvm.wmma.load %b, %stride {m = 16 : i32, n = 16 : i32, k = 16 : i32, eltype = #nvvm.mma_type<f16>,
    frag = #nvvm.mma_frag<b>, layout = #nvvm.mma_layout<col>} : (!llvm.ptr) -> !input
  %b0 = llvm.extractvalue %fragment_b[0] : !input
  %b1 = llvm.extractvalue %fragment_b[1] : !input
  %b2 = llvm.extractvalue %fragment_b[2] : !input
  %b3 = llvm.extractvalue %fragment_b[3] : !input
  %b4 = llvm.extractvalue %fragment_b[4] : !input
  %b5 = llvm.extractvalue %fragment_b[5] : !input
  %b6 = llvm.extractvalue %fragment_b[6] : !input
  %b7 = llvm.extractvalue %fragment_b[7] : !input
  %c = arith.constant 100.0 : f32
  %d = nvvm.wmma.mma %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %b0, %b1, %b2, %b3, %b4, %b5, %b6, %b7,
    %c, %c, %c, %c, %c, %c, %c, %c
    {m = 16 : i32, n = 16 : i32, k = 16 : i32, eltypeA = #nvvm.mma_type<f16>, eltypeB = #nvvm.mma_type<f32>,
     layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>}
    : (!pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair,
       f32, f32, f32, f32, f32, f32, f32, f32) -> !sums
  %d0 = llvm.extractvalue %d[0] : !sums
  %d1 = llvm.extractvalue %d[1] : !sums
  %d2 = llvm.extractvalue %d[2] : !sums
  %d3 = llvm.extractvalue %d[3] : !sums
  %d4 = llvm.extractvalue %d[4] : !sums
  %d5 = llvm.extractvalue %d[5] : !sums
  %d6 = llvm.extractvalue %d[6] : !sums
  %d7 = llvm.extractvalue %d[7] : !sums
  nvvm.wmma.store %out, %stride, %d0, %d1, %d2, %d3, %d4, %d5, %d6, %d7
    {m = 16 : i32, n = 16 : i32, k = 16 : i32, eltype = #nvvm.mma_type<f32>, layout = #nvvm.mma_layout<row>}
    : !llvm.ptr, f32, f32, f32, f32, f32, f32, f32, f32
  nvvm.barrier0

  %own = llvm.getelementptr %out[%lane] : (!llvm.ptr, i32) -> !llvm.ptr, vector<8xf32>
  %values = llvm.load %own : !llvm.ptr -> vector<4xf32>
  func.call @show(%lane, %values) : (i32, vector<4xf32>) -> ()
  llvm.return
}
}
