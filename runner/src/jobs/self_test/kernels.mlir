// The kernels of `warpcheck devices --check`.
!floats = memref<256xf32>
!integers = memref<256xi32>
!shared = memref<128xi8, #gpu.address_space<workgroup>>
gpu.module @self_test [#rocdl.target<chip = "gfx942">] {
  // The result is the bits of the floats, so that they must be the same. `%tiny` is subnormal.
  gpu.func @arithmetic(%xs: !floats, %ys: !floats, %out: memref<256x5xi32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %scale = arith.constant 1.0e-39 : f32
    %x = memref.load %xs[%i] : !floats
    %y = memref.load %ys[%i] : !floats
    %size = math.absf %x : f32
    %tiny = arith.mulf %x, %scale : f32
    %quotient = arith.divf %x, %y : f32
    %root = math.sqrt %size : f32
    %fused = math.fma %x, %y, %root : f32
    %tiny_fused = math.fma %tiny, %y, %tiny : f32
    %all = vector.from_elements %tiny, %quotient, %root, %fused, %tiny_fused : vector<5xf32>
    %bits = arith.bitcast %all : vector<5xf32> to vector<5xi32>
    vector.store %bits, %out[%i, %c0] : memref<256x5xi32>, vector<5xi32>
    gpu.return
  }

  gpu.func @functions(%xs: !floats, %out: memref<256x3xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %x = memref.load %xs[%i] : !floats
    %exp = math.exp %x : f32
    %tanh = math.tanh %x : f32
    %pow = math.powf %exp, %x : f32
    %all = vector.from_elements %exp, %tanh, %pow : vector<3xf32>
    vector.store %all, %out[%i, %c0] : memref<256x3xf32>, vector<3xf32>
    gpu.return
  }

  gpu.func @subgroups(%xs: !integers, %out: !integers) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    %distance = arith.constant 3 : i32
    %width = arith.constant 64 : i32
    %x = memref.load %xs[%i] : !integers
    %other, %valid = gpu.shuffle xor %x, %distance, %width : i32
    %sum = gpu.subgroup_reduce add %x : (i32) -> i32
    %both = arith.addi %other, %sum : i32
    memref.store %both, %out[%i] : !integers
    gpu.return
  }

  // Neighbouring threads store to the same word.
  gpu.func @workgroup_memory(%xs: memref<256xi8>, %out: memref<256xi8>) workgroup(%shared: !shared) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    %thread = gpu.thread_id x
    %last = arith.constant 127 : index
    %mirror = arith.subi %last, %thread : index
    %x = memref.load %xs[%i] : memref<256xi8>
    memref.store %x, %shared[%thread] : !shared
    gpu.barrier
    %y = memref.load %shared[%mirror] : !shared
    memref.store %y, %out[%i] : memref<256xi8>
    gpu.return
  }

  gpu.func @atomics(%xs: !floats, %ns: !integers, %sum: memref<f32>, %greatest: memref<i32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    %x = memref.load %xs[%i] : !floats
    %n = memref.load %ns[%i] : !integers
    %old_sum = memref.atomic_rmw addf %x, %sum[] : (f32, memref<f32>) -> f32
    %old_greatest = memref.atomic_rmw maxs %n, %greatest[] : (i32, memref<i32>) -> i32
    gpu.return
  }

  gpu.func @matrices(%a: memref<256x4xf16>, %b: memref<256x4xf16>, %c: memref<256x4xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %left = vector.load %a[%i, %c0] : memref<256x4xf16>, vector<4xf16>
    %right = vector.load %b[%i, %c0] : memref<256x4xf16>, vector<4xf16>
    %sums = vector.load %c[%i, %c0] : memref<256x4xf32>, vector<4xf32>
    %next = amdgpu.mfma 16x16x16 %left * %right + %sums : vector<4xf16>, vector<4xf16>, vector<4xf32>
    vector.store %next, %c[%i, %c0] : memref<256x4xf32>, vector<4xf32>
    gpu.return
  }
}
