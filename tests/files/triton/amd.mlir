// SIM-ONLY: WGSL has no asynchronous copies
// RUN: run %s -e buffers --input '0=4xi32=1 2 3 4' --expect '0=4xi32=7 4 9 4' --expect '1=4xi32=4 0 2 1' --expect '2=4xi32=4 0 2 1'
// RUN: run %s -e buffers --input 0=3xi32=1 --input 1=4xi32 --input 2=4xi32
// EXIT: 1
// ERR: out-of-bounds
// RUN: run %s -e repack --expect '0=2xi8=49 66'
// RUN: run %s -e registers --expect '0=4xf32=2 1 4 3' --expect '1=4xf32=1 6 -6 2' --expect '2=4xf32=2 4 3 4' --expect '3=4xf32=1 6 -6 2'
// RUN: run %s -e registers --target sm_90 --input 0=4xf32 --input 1=4xf32 --input 2=4xf32 --input 3=4xf32
// EXIT: 1
// ERR: unsupported-on-target
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#smem = #ttg.shared_memory
!vector = !ttg.memdesc<4xi32, #shared, #smem, mutable>

module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "hip:gfx950"} {
tt.func @buffers(%data: !tt.ptr<i32>, %loaded: !tt.ptr<i32>, %copied: !tt.ptr<i32>) {
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %offsets = arith.constant dense<[3, 99, 1, 0]> : tensor<4xi32>
  %mask = arith.constant dense<[true, false, true, true]> : tensor<4xi1>
  %x = amdg.buffer_load %data[%offsets], %mask cacheModifier = cg : tensor<4xi32>
  amdg.buffer_store %x, %loaded[%range] : tensor<4xi32>

  %array = ttg.local_alloc : () -> !vector
  %copy = amdg.buffer_load_to_local %data[%offsets] mask = %mask into %array : <i32>[tensor<4xi32>] -> <4xi32, #shared, #smem, mutable>
  %group = ttg.async_commit_group tokens %copy
  %done = amdg.async_wait %group {num_inst = 0 : i32}
  %y = ttg.local_load %array : !vector -> tensor<4xi32>
  // The dialect's name before Triton 3.6.
  amdgpu.buffer_store %y, %copied[%range] : tensor<4xi32>

  %addends = arith.constant dense<[0, 5, 2, 6]> : tensor<4xi32>
  %old = amdg.buffer_atomic_rmw add, acq_rel, gpu, %addends, %data[%offsets], %mask : tensor<4xi32>
  %threes = arith.constant dense<3> : tensor<4xi32>
  %nines = arith.constant dense<9> : tensor<4xi32>
  %seen = amdg.buffer_atomic_cas acq_rel, gpu, %threes, %nines, %data[%range] : tensor<4xi32>
  tt.return
}

// The elements are [[1, 3], [2, 4]], in pairs along the first dimension and then along the second.
tt.func @repack(%out: !tt.ptr<i8>) {
  %columns = arith.constant dense<[[0x21, 0x43]]> : tensor<1x2xi8>
  %array = ttg.local_alloc %columns : (tensor<1x2xi8>) -> !ttg.memdesc<1x2xi8, #shared, #smem>
  amdg.async_wait {num_inst = 0 : i32}
  %rows = amdg.local_load_packed_tranposed %array : !ttg.memdesc<1x2xi8, #shared, #smem> -> tensor<2x1xi8>
  %offsets = arith.constant dense<[[0], [1]]> : tensor<2x1xi32>
  amdg.buffer_store %rows, %out[%offsets] : tensor<2x1xi8>
  tt.return
}

tt.func @registers(%swapped: !tt.ptr<f32>, %fp4: !tt.ptr<f32>, %fp8: !tt.ptr<f32>, %mxfp: !tt.ptr<f32>) {
  %true = arith.constant true
  amdg.cond_barrier %true
  amdg.instruction_sched_hint {variant = #amdg.SchedHintVariant<none>}
  amdg.memory_counter_wait load(0) ds(0)
  %x = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %same = amdg.in_thread_transpose %x : tensor<2x2xf32> -> tensor<2x2xf32>
  %left = amdg.extract_slice %same [0, 0] : tensor<2x2xf32> to tensor<2x1xf32>
  %right = amdg.extract_slice %same [0, 1] : tensor<2x2xf32> to tensor<2x1xf32>
  %s = amdg.concat %right, %left : tensor<2x1xf32>, tensor<2x1xf32> -> tensor<2x2xf32>
  %s_flat = tt.reshape %s : tensor<2x2xf32> -> tensor<4xf32>
  tt.call @store(%s_flat, %swapped) : (tensor<4xf32>, !tt.ptr<f32>) -> ()

  %bytes = arith.constant dense<[[0x51], [0x4F]]> : tensor<2x1xi8>
  %scales = arith.constant dense<[[2.0, 2.0], [1.0, 1.0]]> : tensor<2x2xbf16>
  %from_fp4 = amdg.scaled_upcast_fp4 %bytes scale %scales {axis = 1 : i32} : tensor<2x1xi8>, tensor<2x2xbf16> -> tensor<2x2xbf16>
  %a = arith.extf %from_fp4 : tensor<2x2xbf16> to tensor<2x2xf32>
  %a_flat = tt.reshape %a : tensor<2x2xf32> -> tensor<4xf32>
  tt.call @store(%a_flat, %fp4) : (tensor<4xf32>, !tt.ptr<f32>) -> ()
  %narrow = tt.fp_to_fp %x, rounding = rtne : tensor<2x2xf32> -> tensor<2x2xf8E4M3FN>
  %from_fp8 = amdg.scaled_upcast_fp8 %narrow scale %scales : tensor<2x2xf8E4M3FN>, tensor<2x2xbf16> -> tensor<2x2xbf16>
  %b = arith.extf %from_fp8 : tensor<2x2xbf16> to tensor<2x2xf32>
  %b_flat = tt.reshape %b : tensor<2x2xf32> -> tensor<4xf32>
  tt.call @store(%b_flat, %fp8) : (tensor<4xf32>, !tt.ptr<f32>) -> ()
  %exponents = arith.constant dense<[[128], [127]]> : tensor<2x1xi8>
  %from_mxfp = amdg.upcast_mxfp %bytes, %exponents fp_type = e2m1 {fastMath = false} : tensor<2x1xi8>, tensor<2x1xi8> -> tensor<2x2xbf16>
  %c = arith.extf %from_mxfp : tensor<2x2xbf16> to tensor<2x2xf32>
  %c_flat = tt.reshape %c : tensor<2x2xf32> -> tensor<4xf32>
  tt.call @store(%c_flat, %mxfp) : (tensor<4xf32>, !tt.ptr<f32>) -> ()
  tt.return
}

tt.func private @store(%values: tensor<4xf32>, %out: !tt.ptr<f32>) {
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %bases = tt.splat %out : !tt.ptr<f32> -> tensor<4x!tt.ptr<f32>>
  %pointers = tt.addptr %bases, %range : tensor<4x!tt.ptr<f32>>, tensor<4xi32>
  tt.store %pointers, %values : tensor<4x!tt.ptr<f32>>
  tt.return
}
}
