// The sizes and scalars that warpcheck chooses fit together, differ where they may, and are shown.
// RUN: run %s -e product
// ERR: 64x32xf32 for %a, 32x48xf32 for %b, 64x48xf32 for %c
// RUN: run %s -e drop_ends
// ERR: the first choice gave
// RUN: run %s -e prefix --block 64
// ERR: for %count
// RUN: run %s -e rows --block 4
// ERR: for %stride
// RUN: run %s -e convolution
// ERR: 1x66x34x1xf32 for %in, 1x64x32x1xf32 for %out
// With no values that fit, it asks for them.
// RUN: run %s -e square_root
// EXIT: 2
// ERR: found no values that fit for %n
// ERR: --input
// A fault that no guess causes is the kernel's.
// RUN: run %s -e past_the_end
// EXIT: 1
// ERR: out-of-bounds
func.func @product(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

func.func @drop_ends(%in: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %long = memref.dim %in, %c0 : memref<?xf32>
  %short = memref.dim %out, %c0 : memref<?xf32>
  %with_ends = arith.addi %short, %c2 : index
  %fits = arith.cmpi eq, %long, %with_ends : index
  cf.assert %fits, "the output is two shorter than the input"
  scf.for %i = %c0 to %short step %c1 {
    %from = arith.addi %i, %c1 : index
    %x = memref.load %in[%from] : memref<?xf32>
    memref.store %x, %out[%i] : memref<?xf32>
  }
  return
}

func.func @convolution(%in: memref<1x?x?x1xf32>, %filter: memref<3x3x1x1xf32>, %out: memref<1x?x?x1xf32>) {
  linalg.conv_2d_nhwc_hwcf ins(%in, %filter : memref<1x?x?x1xf32>, memref<3x3x1x1xf32>) outs(%out : memref<1x?x?x1xf32>)
  return
}

func.func @square_root(%n: i32) {
  %two = arith.constant 2 : i32
  %square = arith.muli %n, %n : i32
  %is_root = arith.cmpi eq, %square, %two : i32
  cf.assert %is_root, "n is the root of two"
  return
}

func.func @past_the_end(%m: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  memref.store %zero, %m[%size] : memref<?xf32>
  return
}

gpu.module @kernels {
  gpu.func @prefix(%out: memref<10xindex>, %count: index) kernel {
    %thread = gpu.thread_id x
    %inside = arith.cmpi ult, %thread, %count : index
    scf.if %inside {
      memref.store %thread, %out[%thread] : memref<10xindex>
    }
    gpu.return
  }

  gpu.func @rows(%out: memref<40xindex>, %stride: index) kernel {
    %thread = gpu.thread_id x
    %start = arith.muli %thread, %stride : index
    affine.for %i = 0 to 8 {
      %at = arith.addi %start, %i : index
      memref.store %thread, %out[%at] : memref<40xindex>
    }
    gpu.return
  }
}

// Nor does a guess make poison, though a value that is given may.
// RUN: run %s -e fast_logarithms
// ERR: for %p
// RUN: run %s -e fast_logarithms --input 0=f32=-1 --input 1=f32=0.5
// EXIT: 1
// ERR: poison from a broken flag
func.func @fast_logarithms(%scale: f32, %p: f32) -> (f32, f32) {
  %half = arith.constant 0.5 : f32
  %rest = arith.subf %half, %p : f32
  %first = math.log %scale fastmath<fast> : f32
  %second = math.log %rest fastmath<fast> : f32
  return %first, %second : f32, f32
}

// An unranked argument has the rank of its input.
// RUN: run %s -e rank --input 0=2x3x4xf32=0 --expect ret0=i64=3
func.func @rank(%m: memref<*xf32>) -> index {
  %rank = memref.rank %m : memref<*xf32>
  return %rank : index
}
