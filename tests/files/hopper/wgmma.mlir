// Tiles with no swizzle, against a serial sum.
// RUN: run %s -e k_major --block 128 --target sm_90
// OUT: checked
// RUN: run %s -e transposed --block 128 --target sm_90
// OUT: checked
// RUN: run %s -e tf32 --block 128 --target sm_90
// OUT: checked
// RUN: run %s -e fp8 --block 128 --target sm_90
// OUT: checked
// RUN: run %s -e bytes --block 128 --target sm_90
// OUT: checked
llvm.mlir.global internal @tiles() {addr_space = 3 : i32, alignment = 128 : i64} : !llvm.array<2304 x i8>

func.func private @left(%row: index, %k: index) -> i32 {
  %mixed = affine.apply affine_map<(r, k) -> ((r * 5 + k * 3 + r floordiv 8) mod 11 - 5)>(%row, %k)
  %number = arith.index_cast %mixed : index to i32
  return %number : i32
}

func.func private @right(%column: index, %k: index) -> i32 {
  %mixed = affine.apply affine_map<(c, k) -> ((c * 2 + k * 5 + k floordiv 7) mod 13 - 6)>(%column, %k)
  %number = arith.index_cast %mixed : index to i32
  return %number : i32
}

// Gives the descriptors, whose leading offset is 128 bytes and whose stride is 256.
func.func private @publish() -> (i64, i64) {
  nvvm.setmaxregister increase 232
  nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
  nvvm.barrier0
  nvvm.wgmma.fence.aligned
  %tiles = llvm.mlir.addressof @tiles : !llvm.ptr<3>
  %narrow = llvm.ptrtoint %tiles : !llvm.ptr<3> to i32
  %address = arith.extui %narrow : i32 to i64
  %four = arith.constant 4 : i64
  %offsets = arith.constant 0x1000080000 : i64
  %to_b = arith.constant 128 : i64
  %start = arith.shrui %address, %four : i64
  %a = arith.ori %start, %offsets : i64
  %b = arith.addi %a, %to_b : i64
  return %a, %b : i64, i64
}

// A thread's fourth element is in its second row and its second column.
func.func private @check(%got: i32, %sign: i32, %depth: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %tid = gpu.thread_id x
  %row = affine.apply affine_map<(t) -> ((t floordiv 32) * 16 + (t mod 32) floordiv 4 + 8)>(%tid)
  %column = affine.apply affine_map<(t) -> ((t mod 4) * 2 + 1)>(%tid)
  %sum = scf.for %k = %c0 to %depth step %c1 iter_args(%before = %zero) -> i32 {
    %x = func.call @left(%row, %k) : (index, index) -> i32
    %y = func.call @right(%column, %k) : (index, index) -> i32
    %term = arith.muli %x, %y : i32
    %after = arith.addi %before, %term : i32
    scf.yield %after : i32
  }
  %wanted = arith.muli %sum, %sign : i32
  %is_right = arith.cmpi eq, %got, %wanted : i32
  cf.assert %is_right, "wrong product"
  gpu.printf "checked\n"
  return
}

gpu.func @k_major() kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %depth = arith.constant 16 : index
  %tiles = llvm.mlir.addressof @tiles : !llvm.ptr<3>
  %tid = gpu.thread_id x
  %is_first = arith.cmpi eq, %tid, %c0 : index
  scf.if %is_first {
    scf.for %r = %c0 to %c64 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @left(%r, %k) : (index, index) -> i32
        %value = arith.sitofp %number : i32 to f16
        %at = affine.apply affine_map<(r, k) -> (0 + (r mod 8) * 16 + (r floordiv 8) * 256 + (k * 2) mod 16 + ((k * 2) floordiv 16) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : f16, !llvm.ptr<3>
      }
    }
    scf.for %r = %c0 to %c8 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @right(%r, %k) : (index, index) -> i32
        %value = arith.sitofp %number : i32 to f16
        %at = affine.apply affine_map<(r, k) -> (2048 + (r mod 8) * 16 + (r floordiv 8) * 256 + (k * 2) mod 16 + ((k * 2) floordiv 16) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : f16, !llvm.ptr<3>
      }
    }
  }
  %a, %b = func.call @publish() : () -> (i64, i64)
  %start = llvm.mlir.undef : !llvm.struct<(f32, f32, f32, f32)>
  %d = nvvm.wgmma.mma_async %a, %b, %start, #nvvm.shape<m = 64, n = 8, k = 16>, D [<f32>, <zero>], A [<f16>, <one>, <row>], B [<f16>, <one>, <col>] : !llvm.struct<(f32, f32, f32, f32)> -> !llvm.struct<(f32, f32, f32, f32)>
  nvvm.wgmma.commit.group.sync.aligned
  nvvm.wgmma.wait.group.sync.aligned 0
  %last = llvm.extractvalue %d[3] : !llvm.struct<(f32, f32, f32, f32)>
  %got = arith.fptosi %last : f32 to i32
  %sign = arith.constant 1 : i32
  func.call @check(%got, %sign, %depth) : (i32, i32, index) -> ()
  gpu.return
}

gpu.func @transposed() kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %depth = arith.constant 16 : index
  %tiles = llvm.mlir.addressof @tiles : !llvm.ptr<3>
  %tid = gpu.thread_id x
  %is_first = arith.cmpi eq, %tid, %c0 : index
  scf.if %is_first {
    scf.for %r = %c0 to %c64 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @left(%r, %k) : (index, index) -> i32
        %value = arith.sitofp %number : i32 to bf16
        %at = affine.apply affine_map<(r, k) -> (0 + (r * 2) mod 16 + ((r * 2) floordiv 16) * 256 + (k mod 8) * 16 + (k floordiv 8) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : bf16, !llvm.ptr<3>
      }
    }
    scf.for %r = %c0 to %c8 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @right(%r, %k) : (index, index) -> i32
        %value = arith.sitofp %number : i32 to bf16
        %at = affine.apply affine_map<(r, k) -> (2048 + (r * 2) mod 16 + ((r * 2) floordiv 16) * 256 + (k mod 8) * 16 + (k floordiv 8) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : bf16, !llvm.ptr<3>
      }
    }
  }
  %a, %b = func.call @publish() : () -> (i64, i64)
  %start = llvm.mlir.undef : !llvm.struct<(f32, f32, f32, f32)>
  %d = nvvm.wgmma.mma_async %a, %b, %start, #nvvm.shape<m = 64, n = 8, k = 16>, D [<f32>, <zero>], A [<bf16>, <neg>, <col>], B [<bf16>, <one>, <row>] : !llvm.struct<(f32, f32, f32, f32)> -> !llvm.struct<(f32, f32, f32, f32)>
  nvvm.wgmma.commit.group.sync.aligned
  nvvm.wgmma.wait.group.sync.aligned 0
  %last = llvm.extractvalue %d[3] : !llvm.struct<(f32, f32, f32, f32)>
  %got = arith.fptosi %last : f32 to i32
  %sign = arith.constant -1 : i32
  func.call @check(%got, %sign, %depth) : (i32, i32, index) -> ()
  gpu.return
}

gpu.func @tf32() kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %depth = arith.constant 8 : index
  %tiles = llvm.mlir.addressof @tiles : !llvm.ptr<3>
  %tid = gpu.thread_id x
  %is_first = arith.cmpi eq, %tid, %c0 : index
  scf.if %is_first {
    scf.for %r = %c0 to %c64 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @left(%r, %k) : (index, index) -> i32
        %value = arith.sitofp %number : i32 to f32
        %at = affine.apply affine_map<(r, k) -> (0 + (r mod 8) * 16 + (r floordiv 8) * 256 + (k * 4) mod 16 + ((k * 4) floordiv 16) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : f32, !llvm.ptr<3>
      }
    }
    scf.for %r = %c0 to %c8 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @right(%r, %k) : (index, index) -> i32
        %value = arith.sitofp %number : i32 to f32
        %at = affine.apply affine_map<(r, k) -> (2048 + (r mod 8) * 16 + (r floordiv 8) * 256 + (k * 4) mod 16 + ((k * 4) floordiv 16) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : f32, !llvm.ptr<3>
      }
    }
  }
  %a, %b = func.call @publish() : () -> (i64, i64)
  %start = llvm.mlir.undef : !llvm.struct<(f32, f32, f32, f32)>
  %d = nvvm.wgmma.mma_async %a, %b, %start, #nvvm.shape<m = 64, n = 8, k = 8>, D [<f32>, <zero>], A [<tf32>, <one>, <row>], B [<tf32>, <one>, <col>] : !llvm.struct<(f32, f32, f32, f32)> -> !llvm.struct<(f32, f32, f32, f32)>
  nvvm.wgmma.commit.group.sync.aligned
  nvvm.wgmma.wait.group.sync.aligned 0
  %last = llvm.extractvalue %d[3] : !llvm.struct<(f32, f32, f32, f32)>
  %got = arith.fptosi %last : f32 to i32
  %sign = arith.constant 1 : i32
  func.call @check(%got, %sign, %depth) : (i32, i32, index) -> ()
  gpu.return
}

gpu.func @fp8() kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %depth = arith.constant 32 : index
  %tiles = llvm.mlir.addressof @tiles : !llvm.ptr<3>
  %tid = gpu.thread_id x
  %is_first = arith.cmpi eq, %tid, %c0 : index
  scf.if %is_first {
    scf.for %r = %c0 to %c64 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @left(%r, %k) : (index, index) -> i32
        %value = arith.sitofp %number : i32 to f8E4M3FN
        %at = affine.apply affine_map<(r, k) -> (0 + (r mod 8) * 16 + (r floordiv 8) * 256 + (k * 1) mod 16 + ((k * 1) floordiv 16) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : f8E4M3FN, !llvm.ptr<3>
      }
    }
    scf.for %r = %c0 to %c8 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @right(%r, %k) : (index, index) -> i32
        %value = arith.sitofp %number : i32 to f8E4M3FN
        %at = affine.apply affine_map<(r, k) -> (2048 + (r mod 8) * 16 + (r floordiv 8) * 256 + (k * 1) mod 16 + ((k * 1) floordiv 16) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : f8E4M3FN, !llvm.ptr<3>
      }
    }
  }
  %a, %b = func.call @publish() : () -> (i64, i64)
  %start = llvm.mlir.undef : !llvm.struct<(f32, f32, f32, f32)>
  %d = nvvm.wgmma.mma_async %a, %b, %start, #nvvm.shape<m = 64, n = 8, k = 32>, D [<f32>, <zero>], A [<e4m3>, <one>, <row>], B [<e4m3>, <one>, <col>] : !llvm.struct<(f32, f32, f32, f32)> -> !llvm.struct<(f32, f32, f32, f32)>
  nvvm.wgmma.commit.group.sync.aligned
  nvvm.wgmma.wait.group.sync.aligned 0
  %last = llvm.extractvalue %d[3] : !llvm.struct<(f32, f32, f32, f32)>
  %got = arith.fptosi %last : f32 to i32
  %sign = arith.constant 1 : i32
  func.call @check(%got, %sign, %depth) : (i32, i32, index) -> ()
  gpu.return
}

gpu.func @bytes() kernel {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %depth = arith.constant 32 : index
  %tiles = llvm.mlir.addressof @tiles : !llvm.ptr<3>
  %tid = gpu.thread_id x
  %is_first = arith.cmpi eq, %tid, %c0 : index
  scf.if %is_first {
    scf.for %r = %c0 to %c64 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @left(%r, %k) : (index, index) -> i32
        %value = arith.trunci %number : i32 to i8
        %at = affine.apply affine_map<(r, k) -> (0 + (r mod 8) * 16 + (r floordiv 8) * 256 + (k * 1) mod 16 + ((k * 1) floordiv 16) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : i8, !llvm.ptr<3>
      }
    }
    scf.for %r = %c0 to %c8 step %c1 {
      scf.for %k = %c0 to %depth step %c1 {
        %number = func.call @right(%r, %k) : (index, index) -> i32
        %value = arith.trunci %number : i32 to i8
        %at = affine.apply affine_map<(r, k) -> (2048 + (r mod 8) * 16 + (r floordiv 8) * 256 + (k * 1) mod 16 + ((k * 1) floordiv 16) * 128)>(%r, %k)
        %offset = arith.index_cast %at : index to i32
        %address = llvm.getelementptr %tiles[%offset] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i8
        llvm.store %value, %address : i8, !llvm.ptr<3>
      }
    }
  }
  %a, %b = func.call @publish() : () -> (i64, i64)
  %start = llvm.mlir.undef : !llvm.struct<(i32, i32, i32, i32)>
  %d = nvvm.wgmma.mma_async %a, %b, %start, #nvvm.shape<m = 64, n = 8, k = 32>, D [<s32>, <zero>, <satfinite>], A [<s8>, <one>, <row>], B [<s8>, <one>, <col>] : !llvm.struct<(i32, i32, i32, i32)> -> !llvm.struct<(i32, i32, i32, i32)>
  nvvm.wgmma.commit.group.sync.aligned
  nvvm.wgmma.wait.group.sync.aligned 0
  %last = llvm.extractvalue %d[3] : !llvm.struct<(i32, i32, i32, i32)>
  %sign = arith.constant 1 : i32
  func.call @check(%last, %sign, %depth) : (i32, i32, index) -> ()
  gpu.return
}
