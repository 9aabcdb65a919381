// -----// IR Dump After LLVMGPULowerExecutableTargetPass: iree-llvmgpu-lower-executable-target{for-rocdl=true} //----- //
func.func @project_dispatch_0_matmul_96x128x512_f8E4M3FNUZxf8E4M3FNUZxf32() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [256, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = false, use_igemm_convolution = false>}>} {
  %cst = arith.constant dense<0.000000e+00> : vector<4xf32>
  %cst_0 = arith.constant dense<0.000000e+00> : vector<1x2x4x1xf32>
  %c0 = arith.constant 0 : index
  %c512 = arith.constant 512 : index
  %c256 = arith.constant 256 : index
  %0 = ub.poison : f8E4M3FNUZ
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %thread_id_y = gpu.thread_id y
  %thread_id_x = gpu.thread_id x
  %alloc = memref.alloc() : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>
  %subview = memref.subview %alloc[0, 0] [64, 256] [1, 1] : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>> to memref<64x256xf8E4M3FNUZ, strided<[264, 1]>, #gpu.address_space<workgroup>>
  %alloc_1 = memref.alloc() : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>
  %subview_2 = memref.subview %alloc_1[0, 0] [32, 256] [1, 1] : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>> to memref<32x256xf8E4M3FNUZ, strided<[264, 1]>, #gpu.address_space<workgroup>>
  %1 = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") {iree_gpu.use_rocdl_buffer_instructions} : memref<96x512xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>>
  %assume_align = memref.assume_alignment %1, 64 : memref<96x512xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>>
  %2 = amdgpu.fat_raw_buffer_cast %assume_align resetOffset : memref<96x512xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>> to memref<96x512xf8E4M3FNUZ, #amdgpu.address_space<fat_raw_buffer>>
  %3 = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) binding(1) alignment(64) offset(%c0) flags("ReadOnly|Indirect") {iree_gpu.use_rocdl_buffer_instructions} : memref<128x512xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>>
  %assume_align_3 = memref.assume_alignment %3, 64 : memref<128x512xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>>
  %4 = amdgpu.fat_raw_buffer_cast %assume_align_3 resetOffset : memref<128x512xf8E4M3FNUZ, #hal.descriptor_type<storage_buffer>> to memref<128x512xf8E4M3FNUZ, #amdgpu.address_space<fat_raw_buffer>>
  %5 = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) binding(2) alignment(64) offset(%c0) flags(Indirect) {iree_gpu.use_rocdl_buffer_instructions} : memref<96x128xf32, #hal.descriptor_type<storage_buffer>>
  %assume_align_4 = memref.assume_alignment %5, 64 : memref<96x128xf32, #hal.descriptor_type<storage_buffer>>
  %6 = amdgpu.fat_raw_buffer_cast %assume_align_4 resetOffset : memref<96x128xf32, #hal.descriptor_type<storage_buffer>> to memref<96x128xf32, #amdgpu.address_space<fat_raw_buffer>>
  scf.forall (%arg0, %arg1) = (0, 0) to (96, 128) step (32, 64) {
    %7:2 = scf.for %arg2 = %c0 to %c512 step %c256 iter_args(%arg3 = %cst, %arg4 = %cst) -> (vector<4xf32>, vector<4xf32>) {
      gpu.barrier memfence [#gpu.address_space<workgroup>]
      %19:2 = affine.delinearize_index %thread_id_x into (16, 16) : index, index
      %20 = affine.linearize_index [%19#0, %arg0] by (16, 1) : index
      %21 = affine.linearize_index [%19#1, %arg2] by (16, 16) : index
      %22 = vector.transfer_read %2[%20, %21], %0 {in_bounds = [true, true]} : memref<96x512xf8E4M3FNUZ, #amdgpu.address_space<fat_raw_buffer>>, vector<1x16xf8E4M3FNUZ>
      %23 = affine.linearize_index [%c1, %19#0, %arg0] by (2, 16, 1) : index
      %24 = vector.transfer_read %2[%23, %21], %0 {in_bounds = [true, true]} : memref<96x512xf8E4M3FNUZ, #amdgpu.address_space<fat_raw_buffer>>, vector<1x16xf8E4M3FNUZ>
      %25 = arith.cmpi eq, %thread_id_y, %c0 : index
      scf.if %25 {
        %112 = affine.linearize_index disjoint [%19#1, %c0] by (16, 16) : index
        vector.transfer_write %22, %alloc_1[%19#0, %112] {in_bounds = [true, true]} : vector<1x16xf8E4M3FNUZ>, memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>
        %113 = affine.linearize_index disjoint [%c1, %19#0] by (2, 16) : index
        vector.transfer_write %24, %alloc_1[%113, %112] {in_bounds = [true, true]} : vector<1x16xf8E4M3FNUZ>, memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>
      }
      %26 = affine.linearize_index [%19#0, %arg1] by (16, 1) : index
      %27 = vector.transfer_read %4[%26, %21], %0 {in_bounds = [true, true]} : memref<128x512xf8E4M3FNUZ, #amdgpu.address_space<fat_raw_buffer>>, vector<1x16xf8E4M3FNUZ>
      %28 = affine.linearize_index [%c1, %19#0, %arg1] by (4, 16, 1) : index
      %29 = vector.transfer_read %4[%28, %21], %0 {in_bounds = [true, true]} : memref<128x512xf8E4M3FNUZ, #amdgpu.address_space<fat_raw_buffer>>, vector<1x16xf8E4M3FNUZ>
      %30 = affine.linearize_index [%c2, %19#0, %arg1] by (4, 16, 1) : index
      %31 = vector.transfer_read %4[%30, %21], %0 {in_bounds = [true, true]} : memref<128x512xf8E4M3FNUZ, #amdgpu.address_space<fat_raw_buffer>>, vector<1x16xf8E4M3FNUZ>
      %32 = affine.linearize_index [%c3, %19#0, %arg1] by (4, 16, 1) : index
      %33 = vector.transfer_read %4[%32, %21], %0 {in_bounds = [true, true]} : memref<128x512xf8E4M3FNUZ, #amdgpu.address_space<fat_raw_buffer>>, vector<1x16xf8E4M3FNUZ>
      scf.if %25 {
        %112 = affine.linearize_index disjoint [%19#1, %c0] by (16, 16) : index
        vector.transfer_write %27, %alloc[%19#0, %112] {in_bounds = [true, true]} : vector<1x16xf8E4M3FNUZ>, memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>
        %113 = affine.linearize_index disjoint [%c1, %19#0] by (4, 16) : index
        vector.transfer_write %29, %alloc[%113, %112] {in_bounds = [true, true]} : vector<1x16xf8E4M3FNUZ>, memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>
        %114 = affine.linearize_index disjoint [%c2, %19#0] by (4, 16) : index
        vector.transfer_write %31, %alloc[%114, %112] {in_bounds = [true, true]} : vector<1x16xf8E4M3FNUZ>, memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>
        %115 = affine.linearize_index disjoint [%c3, %19#0] by (4, 16) : index
        vector.transfer_write %33, %alloc[%115, %112] {in_bounds = [true, true]} : vector<1x16xf8E4M3FNUZ>, memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>
      }
      gpu.barrier memfence [#gpu.address_space<workgroup>]
      %34:3 = affine.delinearize_index %thread_id_x into (2, 2, 64) : index, index, index
      %35:3 = affine.delinearize_index %thread_id_x into (4, 16) : index, index, index
      %36 = affine.linearize_index disjoint [%34#0, %35#2] by (2, 16) : index
      %37 = affine.linearize_index disjoint [%35#1, %c0] by (4, 8) : index
      %38 = vector.transfer_read %alloc_1[%36, %37], %0 {in_bounds = [true, true]} : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %39 = affine.linearize_index disjoint [%c1, %35#1, %c0] by (8, 4, 8) : index
      %40 = vector.transfer_read %alloc_1[%36, %39], %0 {in_bounds = [true, true]} : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %41 = affine.linearize_index disjoint [%c2, %35#1, %c0] by (8, 4, 8) : index
      %42 = vector.transfer_read %alloc_1[%36, %41], %0 {in_bounds = [true, true]} : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %43 = affine.linearize_index disjoint [%c3, %35#1, %c0] by (8, 4, 8) : index
      %44 = vector.transfer_read %alloc_1[%36, %43], %0 {in_bounds = [true, true]} : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %45 = affine.linearize_index disjoint [%c4, %35#1, %c0] by (8, 4, 8) : index
      %46 = vector.transfer_read %alloc_1[%36, %45], %0 {in_bounds = [true, true]} : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %47 = affine.linearize_index disjoint [%c5, %35#1, %c0] by (8, 4, 8) : index
      %48 = vector.transfer_read %alloc_1[%36, %47], %0 {in_bounds = [true, true]} : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %49 = affine.linearize_index disjoint [%c6, %35#1, %c0] by (8, 4, 8) : index
      %50 = vector.transfer_read %alloc_1[%36, %49], %0 {in_bounds = [true, true]} : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %51 = affine.linearize_index disjoint [%c7, %35#1, %c0] by (8, 4, 8) : index
      %52 = vector.transfer_read %alloc_1[%36, %51], %0 {in_bounds = [true, true]} : memref<32x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %53:3 = affine.delinearize_index %thread_id_x into (2, 64) : index, index, index
      %54 = affine.linearize_index disjoint [%53#1, %c0, %35#2] by (2, 2, 16) : index
      %55 = vector.transfer_read %alloc[%54, %37], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %56 = vector.transfer_read %alloc[%54, %39], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %57 = vector.transfer_read %alloc[%54, %41], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %58 = vector.transfer_read %alloc[%54, %43], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %59 = vector.transfer_read %alloc[%54, %45], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %60 = vector.transfer_read %alloc[%54, %47], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %61 = vector.transfer_read %alloc[%54, %49], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %62 = vector.transfer_read %alloc[%54, %51], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %63 = affine.linearize_index disjoint [%53#1, %c1, %35#2] by (2, 2, 16) : index
      %64 = vector.transfer_read %alloc[%63, %37], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %65 = vector.transfer_read %alloc[%63, %39], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %66 = vector.transfer_read %alloc[%63, %41], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %67 = vector.transfer_read %alloc[%63, %43], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %68 = vector.transfer_read %alloc[%63, %45], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %69 = vector.transfer_read %alloc[%63, %47], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %70 = vector.transfer_read %alloc[%63, %49], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %71 = vector.transfer_read %alloc[%63, %51], %0 {in_bounds = [true, true]} : memref<64x264xf8E4M3FNUZ, #gpu.address_space<workgroup>>, vector<1x8xf8E4M3FNUZ>
      %72 = vector.shape_cast %38 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %73 = vector.shape_cast %55 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %74 = amdgpu.mfma 16x16x32 %72 * %73 + %arg4 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %75 = vector.shape_cast %64 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %76 = amdgpu.mfma 16x16x32 %72 * %75 + %arg3 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %77 = vector.shape_cast %40 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %78 = vector.shape_cast %56 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %79 = amdgpu.mfma 16x16x32 %77 * %78 + %74 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %80 = vector.shape_cast %65 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %81 = amdgpu.mfma 16x16x32 %77 * %80 + %76 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %82 = vector.shape_cast %42 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %83 = vector.shape_cast %57 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %84 = amdgpu.mfma 16x16x32 %82 * %83 + %79 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %85 = vector.shape_cast %66 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %86 = amdgpu.mfma 16x16x32 %82 * %85 + %81 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %87 = vector.shape_cast %44 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %88 = vector.shape_cast %58 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %89 = amdgpu.mfma 16x16x32 %87 * %88 + %84 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %90 = vector.shape_cast %67 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %91 = amdgpu.mfma 16x16x32 %87 * %90 + %86 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %92 = vector.shape_cast %46 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %93 = vector.shape_cast %59 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %94 = amdgpu.mfma 16x16x32 %92 * %93 + %89 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %95 = vector.shape_cast %68 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %96 = amdgpu.mfma 16x16x32 %92 * %95 + %91 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %97 = vector.shape_cast %48 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %98 = vector.shape_cast %60 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %99 = amdgpu.mfma 16x16x32 %97 * %98 + %94 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %100 = vector.shape_cast %69 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %101 = amdgpu.mfma 16x16x32 %97 * %100 + %96 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %102 = vector.shape_cast %50 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %103 = vector.shape_cast %61 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %104 = amdgpu.mfma 16x16x32 %102 * %103 + %99 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %105 = vector.shape_cast %70 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %106 = amdgpu.mfma 16x16x32 %102 * %105 + %101 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %107 = vector.shape_cast %52 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %108 = vector.shape_cast %62 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %109 = amdgpu.mfma 16x16x32 %107 * %108 + %104 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      %110 = vector.shape_cast %71 : vector<1x8xf8E4M3FNUZ> to vector<8xf8E4M3FNUZ>
      %111 = amdgpu.mfma 16x16x32 %107 * %110 + %106 : vector<8xf8E4M3FNUZ>, vector<8xf8E4M3FNUZ>, vector<4xf32>
      scf.yield %111, %109 : vector<4xf32>, vector<4xf32>
    }
    %8 = vector.shape_cast %7#1 : vector<4xf32> to vector<1x1x4x1xf32>
    %9 = vector.shape_cast %7#0 : vector<4xf32> to vector<1x1x4x1xf32>
    %10 = vector.insert_strided_slice %8, %cst_0 offsets = [0, 0, 0, 0], strides = [1, 1, 1, 1] : vector<1x1x4x1xf32> into vector<1x2x4x1xf32>
    %11 = vector.insert_strided_slice %9, %10 offsets = [0, 1, 0, 0], strides = [1, 1, 1, 1] : vector<1x1x4x1xf32> into vector<1x2x4x1xf32>
    %12 = vector.shape_cast %11 : vector<1x2x4x1xf32> to vector<1x1x2x1x1x1x1x1x1x4x1x1xf32>
    %13 = vector.transpose %12, [0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11] : vector<1x1x2x1x1x1x1x1x1x4x1x1xf32> to vector<1x1x1x1x1x4x2x1x1x1x1x1xf32>
    %14 = vector.shape_cast %13 : vector<1x1x1x1x1x4x2x1x1x1x1x1xf32> to vector<1x1x4x2x1x1xf32>
    %15 = vector.transpose %14, [0, 3, 1, 4, 2, 5] : vector<1x1x4x2x1x1xf32> to vector<1x2x1x1x4x1xf32>
    %16:3 = affine.delinearize_index %thread_id_x into (2, 2, 64) : index, index, index
    %17:3 = affine.delinearize_index %thread_id_x into (4, 16) : index, index, index
    %18 = arith.cmpi eq, %thread_id_y, %c0 : index
    scf.if %18 {
      %19 = affine.linearize_index disjoint [%16#0, %17#1, %c0] by (2, 4, 4) : index
      %20 = affine.linearize_index disjoint [%16#1, %c0, %17#2] by (2, 2, 16) : index
      %21 = vector.extract %15[0, 0, 0, 0] : vector<4x1xf32> from vector<1x2x1x1x4x1xf32>
      %22 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg0, %19]
      %23 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg1, %20]
      vector.transfer_write %21, %6[%22, %23] {in_bounds = [true, true]} : vector<4x1xf32>, memref<96x128xf32, #amdgpu.address_space<fat_raw_buffer>>
      %24 = affine.linearize_index disjoint [%16#1, %c1, %17#2] by (2, 2, 16) : index
      %25 = vector.extract %15[0, 1, 0, 0] : vector<4x1xf32> from vector<1x2x1x1x4x1xf32>
      %26 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg1, %24]
      vector.transfer_write %25, %6[%22, %26] {in_bounds = [true, true]} : vector<4x1xf32>, memref<96x128xf32, #amdgpu.address_space<fat_raw_buffer>>
    }
  } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>]}
  memref.dealloc %subview_2 : memref<32x256xf8E4M3FNUZ, strided<[264, 1]>, #gpu.address_space<workgroup>>
  memref.dealloc %subview : memref<64x256xf8E4M3FNUZ, strided<[264, 1]>, #gpu.address_space<workgroup>>
  return
}

