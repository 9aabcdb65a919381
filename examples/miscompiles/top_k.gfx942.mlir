module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #hal.device.target<"hip", [#hal.executable.target<"rocm", "rocm-hsaco-fb", {abi = "hip", iree.encoding.resolver = #iree_gpu.gpu_encoding_resolver<>, iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, mma = [<MFMA_F32_16x16x16_BF16>, <MFMA_F32_32x32x8_BF16>, <MFMA_F32_16x16x32_F8E5M2FNUZ>, <MFMA_F32_16x16x32_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_I32_16x16x32_I8>, <MFMA_I32_32x32x16_I8>, <MFMA_F64_16x16x4_F64>, <MFMA_F32_16x16x4_F32>, <MFMA_F32_16x16x16_F16>, <MFMA_F32_32x32x8_F16>, <MFMA_F32_4x4x4x16B_F16>, <MFMA_F32_16x16x4x4B_F16>, <MFMA_F32_32x32x4x2B_F16>, <MFMA_F32_4x4x4x16B_BF16>, <MFMA_F32_16x16x4x4B_BF16>, <MFMA_F32_32x32x4x2B_BF16>, <MFMA_F32_4x4x1x16B_F32>, <MFMA_F32_16x16x1x4B_F32>, <MFMA_F32_32x32x1x2B_F32>, <MFMA_F64_4x4x4x4B_F64>, <MFMA_I32_4x4x4x16B_I8>, <MFMA_I32_16x16x4x4B_I8>, <MFMA_I32_32x32x4x2B_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647], max_load_instruction_bits = 128, simds_per_wgp = 4, vgpr_space_bits = 16384, dma_sizes = [32], workgroup_memory_bank_count = 32>>, ukernels = "none"}>]> : !hal.device
  hal.executable private @top_k_dispatch_0 {
    hal.executable.variant public @rocm_hsaco_fb target(<"rocm", "rocm-hsaco-fb", {abi = "hip", iree.encoding.resolver = #iree_gpu.gpu_encoding_resolver<>, iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, mma = [<MFMA_F32_16x16x16_BF16>, <MFMA_F32_32x32x8_BF16>, <MFMA_F32_16x16x32_F8E5M2FNUZ>, <MFMA_F32_16x16x32_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_I32_16x16x32_I8>, <MFMA_I32_32x32x16_I8>, <MFMA_F64_16x16x4_F64>, <MFMA_F32_16x16x4_F32>, <MFMA_F32_16x16x16_F16>, <MFMA_F32_32x32x8_F16>, <MFMA_F32_4x4x4x16B_F16>, <MFMA_F32_16x16x4x4B_F16>, <MFMA_F32_32x32x4x2B_F16>, <MFMA_F32_4x4x4x16B_BF16>, <MFMA_F32_16x16x4x4B_BF16>, <MFMA_F32_32x32x4x2B_BF16>, <MFMA_F32_4x4x1x16B_F32>, <MFMA_F32_16x16x1x4B_F32>, <MFMA_F32_32x32x1x2B_F32>, <MFMA_F64_4x4x4x4B_F64>, <MFMA_I32_4x4x4x16B_I8>, <MFMA_I32_16x16x4x4B_I8>, <MFMA_I32_32x32x4x2B_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647], max_load_instruction_bits = 128, simds_per_wgp = 4, vgpr_space_bits = 16384, dma_sizes = [32], workgroup_memory_bank_count = 32>>, ukernels = "none"}>) {
      hal.executable.export public @top_k_dispatch_0_topk_2x40xf32 ordinal(0) layout(#hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) count(%arg0: !hal.device) -> (index, index, index) {
        %c1 = arith.constant 1 : index
        hal.return %c1, %c1, %c1 : index, index, index
      } <workgroup_size = [128 : index, 1 : index, 1 : index], subgroup_size = 64>
      builtin.module {
        llvm.func @top_k_dispatch_0_topk_2x40xf32(%arg0: !llvm.ptr<1> {llvm.align = 16 : i32, llvm.inreg, llvm.noalias, llvm.nonnull, llvm.noundef, llvm.readonly}, %arg1: !llvm.ptr<1> {llvm.align = 16 : i32, llvm.inreg, llvm.noalias, llvm.nonnull, llvm.noundef}, %arg2: !llvm.ptr<1> {llvm.align = 16 : i32, llvm.inreg, llvm.noalias, llvm.nonnull, llvm.noundef}) attributes {gpu.known_block_size = array<i32: 128, 1, 1>, rocdl.flat_work_group_size = "128,128", rocdl.kernel, rocdl.reqd_work_group_size = array<i32: 128, 1, 1>} {
          %0 = llvm.mlir.constant(40 : i32) : i32
          %1 = llvm.mlir.constant(3 : i32) : i32
          %2 = llvm.mlir.constant(1 : i32) : i32
          %3 = llvm.mlir.constant(-128 : i32) : i32
          %4 = llvm.mlir.constant(2 : i32) : i32
          %5 = llvm.mlir.constant(128 : i32) : i32
          %6 = llvm.mlir.constant(0 : i32) : i32
          %7 = llvm.mlir.constant(0xFF800000 : f32) : f32
          %8 = llvm.mlir.constant(0 : i64) : i64
          %9 = llvm.mlir.constant(64 : i64) : i64
          %10 = llvm.mlir.poison : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)>
          %11 = llvm.insertvalue %arg0, %10[0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %12 = llvm.insertvalue %arg0, %11[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %13 = llvm.mlir.constant(0 : i64) : i64
          %14 = llvm.insertvalue %13, %12[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %15 = llvm.mlir.constant(2 : i64) : i64
          %16 = llvm.insertvalue %15, %14[3, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %17 = llvm.mlir.constant(40 : i64) : i64
          %18 = llvm.insertvalue %17, %16[4, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %19 = llvm.mlir.constant(40 : i64) : i64
          %20 = llvm.insertvalue %19, %18[3, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %21 = llvm.mlir.constant(1 : i64) : i64
          %22 = llvm.insertvalue %21, %20[4, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %23 = llvm.extractvalue %22[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %24 = llvm.mlir.constant(true) : i1
          %25 = llvm.mlir.constant(64 : i64) : i64
          llvm.intr.assume %24 ["align"(%23, %25 : !llvm.ptr<1>, i64)] : i1
          %26 = llvm.mlir.constant(320 : i64) : i64
          %27 = llvm.extractvalue %22[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %28 = llvm.mlir.constant(0 : i64) : i64
          %29 = llvm.extractvalue %22[3] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %30 = llvm.extractvalue %22[4] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %31 = llvm.mlir.constant(0 : i16) : i16
          %32 = llvm.mlir.constant(159744 : i32) : i32
          %33 = llvm.trunc %26 : i64 to i32
          %34 = rocdl.make.buffer.rsrc %27, %31, %33, %32 : <1>, i32 to <7>
          %35 = llvm.mlir.poison : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)>
          %36 = llvm.insertvalue %34, %35[0] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %37 = llvm.insertvalue %34, %36[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %38 = llvm.insertvalue %28, %37[2] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %39 = llvm.insertvalue %29, %38[3] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %40 = llvm.insertvalue %30, %39[4] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %41 = llvm.mlir.poison : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)>
          %42 = llvm.insertvalue %arg1, %41[0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %43 = llvm.insertvalue %arg1, %42[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %44 = llvm.mlir.constant(0 : i64) : i64
          %45 = llvm.insertvalue %44, %43[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %46 = llvm.mlir.constant(2 : i64) : i64
          %47 = llvm.insertvalue %46, %45[3, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %48 = llvm.mlir.constant(3 : i64) : i64
          %49 = llvm.insertvalue %48, %47[4, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %50 = llvm.mlir.constant(3 : i64) : i64
          %51 = llvm.insertvalue %50, %49[3, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %52 = llvm.mlir.constant(1 : i64) : i64
          %53 = llvm.insertvalue %52, %51[4, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %54 = llvm.extractvalue %53[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %55 = llvm.mlir.constant(true) : i1
          %56 = llvm.mlir.constant(64 : i64) : i64
          llvm.intr.assume %55 ["align"(%54, %56 : !llvm.ptr<1>, i64)] : i1
          %57 = llvm.mlir.constant(24 : i64) : i64
          %58 = llvm.extractvalue %53[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %59 = llvm.mlir.constant(0 : i64) : i64
          %60 = llvm.extractvalue %53[3] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %61 = llvm.extractvalue %53[4] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %62 = llvm.mlir.constant(0 : i16) : i16
          %63 = llvm.mlir.constant(159744 : i32) : i32
          %64 = llvm.trunc %57 : i64 to i32
          %65 = rocdl.make.buffer.rsrc %58, %62, %64, %63 : <1>, i32 to <7>
          %66 = llvm.mlir.poison : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)>
          %67 = llvm.insertvalue %65, %66[0] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %68 = llvm.insertvalue %65, %67[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %69 = llvm.insertvalue %59, %68[2] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %70 = llvm.insertvalue %60, %69[3] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %71 = llvm.insertvalue %61, %70[4] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %72 = llvm.mlir.poison : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)>
          %73 = llvm.insertvalue %arg2, %72[0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %74 = llvm.insertvalue %arg2, %73[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %75 = llvm.mlir.constant(32 : i64) : i64
          %76 = llvm.mlir.constant(8 : i64) : i64
          %77 = llvm.mul %9, %76 : i64
          %78 = llvm.udiv %77, %75 : i64
          %79 = llvm.insertvalue %78, %74[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %80 = llvm.mlir.constant(2 : i64) : i64
          %81 = llvm.insertvalue %80, %79[3, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %82 = llvm.mlir.constant(3 : i64) : i64
          %83 = llvm.insertvalue %82, %81[3, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %84 = llvm.mlir.constant(1 : i64) : i64
          %85 = llvm.insertvalue %84, %83[4, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %86 = llvm.mlir.constant(3 : i64) : i64
          %87 = llvm.insertvalue %86, %85[4, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %88 = llvm.extractvalue %87[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %89 = llvm.extractvalue %87[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %90 = llvm.getelementptr %88[%89] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i32
          %91 = llvm.mlir.constant(true) : i1
          %92 = llvm.mlir.constant(64 : i64) : i64
          llvm.intr.assume %91 ["align"(%90, %92 : !llvm.ptr<1>, i64)] : i1
          %93 = llvm.mlir.constant(24 : i64) : i64
          %94 = llvm.extractvalue %87[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %95 = llvm.extractvalue %87[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %96 = llvm.getelementptr %94[%95] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i32
          %97 = llvm.mlir.constant(0 : i64) : i64
          %98 = llvm.extractvalue %87[3] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %99 = llvm.extractvalue %87[4] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %100 = llvm.mlir.constant(0 : i16) : i16
          %101 = llvm.mlir.constant(159744 : i32) : i32
          %102 = llvm.trunc %93 : i64 to i32
          %103 = rocdl.make.buffer.rsrc %96, %100, %102, %101 : <1>, i32 to <7>
          %104 = llvm.mlir.poison : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)>
          %105 = llvm.insertvalue %103, %104[0] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %106 = llvm.insertvalue %103, %105[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %107 = llvm.insertvalue %97, %106[2] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %108 = llvm.insertvalue %98, %107[3] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %109 = llvm.insertvalue %99, %108[4] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %110 = rocdl.workitem.id.x range <i32, 0, 128> : i32
          %111 = llvm.sext %110 : i32 to i64
          %112 = llvm.trunc %111 : i64 to i32
          %113 = llvm.mul %112, %5 overflow<nsw> : i32
          %114 = llvm.icmp "slt" %113, %4 : i32
          llvm.cond_br %114, ^bb1, ^bb12(%6 : i32)
        ^bb1:  // pred: ^bb0
          %115 = llvm.mul %112, %3 overflow<nsw> : i32
          %116 = llvm.add %115, %4 : i32
          %117 = llvm.intr.smin(%116, %5) : (i32, i32) -> i32
          %118 = llvm.sext %117 : i32 to i64
          %119 = llvm.trunc %118 : i64 to i32
          llvm.br ^bb2(%6 : i32)
        ^bb2(%120: i32):  // 2 preds: ^bb1, ^bb6
          %121 = llvm.icmp "slt" %120, %119 : i32
          llvm.cond_br %121, ^bb3, ^bb7(%6 : i32)
        ^bb3:  // pred: ^bb2
          %122 = llvm.add %113, %120 : i32
          %123 = llvm.zext %122 : i32 to i64
          llvm.br ^bb4(%6 : i32)
        ^bb4(%124: i32):  // 2 preds: ^bb3, ^bb5
          %125 = llvm.icmp "slt" %124, %1 : i32
          llvm.cond_br %125, ^bb5, ^bb6
        ^bb5:  // pred: ^bb4
          %126 = llvm.zext %124 : i32 to i64
          %127 = llvm.extractvalue %71[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %128 = llvm.mlir.constant(3 : i64) : i64
          %129 = llvm.mul %123, %128 overflow<nsw, nuw> : i64
          %130 = llvm.add %129, %126 overflow<nsw, nuw> : i64
          %131 = llvm.getelementptr inbounds|nuw %127[%130] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          llvm.store %7, %131 : f32, !llvm.ptr<7>
          %132 = llvm.add %124, %2 overflow<nsw> : i32
          llvm.br ^bb4(%132 : i32)
        ^bb6:  // pred: ^bb4
          %133 = llvm.add %120, %2 overflow<nsw> : i32
          llvm.br ^bb2(%133 : i32)
        ^bb7(%134: i32):  // 2 preds: ^bb2, ^bb11
          %135 = llvm.icmp "slt" %134, %119 : i32
          llvm.cond_br %135, ^bb8, ^bb12(%6 : i32)
        ^bb8:  // pred: ^bb7
          %136 = llvm.add %113, %134 : i32
          %137 = llvm.zext %136 : i32 to i64
          llvm.br ^bb9(%6 : i32)
        ^bb9(%138: i32):  // 2 preds: ^bb8, ^bb10
          %139 = llvm.icmp "slt" %138, %1 : i32
          llvm.cond_br %139, ^bb10, ^bb11
        ^bb10:  // pred: ^bb9
          %140 = llvm.zext %138 : i32 to i64
          %141 = llvm.extractvalue %109[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %142 = llvm.mlir.constant(3 : i64) : i64
          %143 = llvm.mul %137, %142 overflow<nsw, nuw> : i64
          %144 = llvm.add %143, %140 overflow<nsw, nuw> : i64
          %145 = llvm.getelementptr inbounds|nuw %141[%144] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, i32
          llvm.store %6, %145 : i32, !llvm.ptr<7>
          %146 = llvm.add %138, %2 overflow<nsw> : i32
          llvm.br ^bb9(%146 : i32)
        ^bb11:  // pred: ^bb9
          %147 = llvm.add %134, %2 overflow<nsw> : i32
          llvm.br ^bb7(%147 : i32)
        ^bb12(%148: i32):  // 3 preds: ^bb0, ^bb7, ^bb19
          %149 = llvm.icmp "slt" %148, %4 : i32
          llvm.cond_br %149, ^bb13, ^bb20
        ^bb13:  // pred: ^bb12
          %150 = llvm.zext %148 : i32 to i64
          llvm.br ^bb14(%6 : i32)
        ^bb14(%151: i32):  // 2 preds: ^bb13, ^bb18
          %152 = llvm.icmp "slt" %151, %0 : i32
          llvm.cond_br %152, ^bb15, ^bb19
        ^bb15:  // pred: ^bb14
          %153 = llvm.zext %151 : i32 to i64
          %154 = llvm.extractvalue %40[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %155 = llvm.mlir.constant(40 : i64) : i64
          %156 = llvm.mul %150, %155 overflow<nsw, nuw> : i64
          %157 = llvm.add %156, %153 overflow<nsw, nuw> : i64
          %158 = llvm.getelementptr inbounds|nuw %154[%157] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          %159 = llvm.load %158 : !llvm.ptr<7> -> f32
          llvm.br ^bb16(%6, %159, %151 : i32, f32, i32)
        ^bb16(%160: i32, %161: f32, %162: i32):  // 2 preds: ^bb15, ^bb17
          %163 = llvm.icmp "slt" %160, %1 : i32
          llvm.cond_br %163, ^bb17, ^bb18
        ^bb17:  // pred: ^bb16
          %164 = llvm.zext %160 : i32 to i64
          %165 = llvm.extractvalue %71[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %166 = llvm.mlir.constant(3 : i64) : i64
          %167 = llvm.mul %150, %166 overflow<nsw, nuw> : i64
          %168 = llvm.add %167, %164 overflow<nsw, nuw> : i64
          %169 = llvm.getelementptr inbounds|nuw %165[%168] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          %170 = llvm.load %169 : !llvm.ptr<7> -> f32
          %171 = llvm.extractvalue %109[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %172 = llvm.mlir.constant(3 : i64) : i64
          %173 = llvm.mul %150, %172 overflow<nsw, nuw> : i64
          %174 = llvm.add %173, %164 overflow<nsw, nuw> : i64
          %175 = llvm.getelementptr inbounds|nuw %171[%174] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, i32
          %176 = llvm.load %175 : !llvm.ptr<7> -> i32
          %177 = llvm.fcmp "ogt" %161, %170 : f32
          %178 = llvm.fcmp "ogt" %170, %161 : f32
          %179 = llvm.icmp "eq" %177, %178 : i1
          %180 = llvm.icmp "slt" %162, %176 : i32
          %181 = llvm.and %179, %180 : i1
          %182 = llvm.or %177, %181 : i1
          %183 = llvm.select %177, %161, %170 : i1, f32
          %184 = llvm.select %182, %162, %176 : i1, i32
          %185 = llvm.extractvalue %71[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %186 = llvm.mlir.constant(3 : i64) : i64
          %187 = llvm.mul %150, %186 overflow<nsw, nuw> : i64
          %188 = llvm.add %187, %164 overflow<nsw, nuw> : i64
          %189 = llvm.getelementptr inbounds|nuw %185[%188] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          llvm.store %183, %189 : f32, !llvm.ptr<7>
          %190 = llvm.extractvalue %109[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %191 = llvm.mlir.constant(3 : i64) : i64
          %192 = llvm.mul %150, %191 overflow<nsw, nuw> : i64
          %193 = llvm.add %192, %164 overflow<nsw, nuw> : i64
          %194 = llvm.getelementptr inbounds|nuw %190[%193] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, i32
          llvm.store %184, %194 : i32, !llvm.ptr<7>
          %195 = llvm.select %177, %170, %161 : i1, f32
          %196 = llvm.select %182, %176, %162 : i1, i32
          %197 = llvm.add %160, %2 overflow<nsw> : i32
          llvm.br ^bb16(%197, %195, %196 : i32, f32, i32)
        ^bb18:  // pred: ^bb16
          %198 = llvm.add %151, %2 overflow<nsw> : i32
          llvm.br ^bb14(%198 : i32)
        ^bb19:  // pred: ^bb14
          %199 = llvm.add %148, %2 overflow<nsw> : i32
          llvm.br ^bb12(%199 : i32)
        ^bb20:  // pred: ^bb12
          llvm.return
        }
      }
    }
  }
  util.func public @top_k(%arg0: !hal.buffer_view) -> (!hal.buffer_view, !hal.buffer_view) attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @top_k(%input0: tensor<2x40xf32>) -> (%output0: tensor<2x3xf32>, %output1: tensor<2x3xi32>)"}} {
    %c0 = arith.constant 0 : index
    %c128 = arith.constant 128 : index
    %c64 = arith.constant 64 : index
    %c24 = arith.constant 24 : index
    %c320 = arith.constant 320 : index
    %c40 = arith.constant 40 : index
    %c2 = arith.constant 2 : index
    %element_type_f32 = hal.element_type<f32> : i32
    %dense_row_major = hal.encoding_type<dense_row_major> : i32
    hal.buffer_view.assert<%arg0 : !hal.buffer_view> message("input0") shape([%c2, %c40]) type(%element_type_f32) encoding(%dense_row_major)
    %0 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<2x40xf32> in !stream.resource<external>{%c320}
    %result, %result_timepoint = stream.resource.alloca uninitialized on(#hal.device.affinity<@__device_0>) : !stream.resource<external>{%c128} => !stream.timepoint
    %1 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) await(%result_timepoint) => with(%0 as %arg1: !stream.resource<external>{%c320}, %result as %arg2: !stream.resource<external>{%c128}) {
      stream.cmd.dispatch @top_k_dispatch_0::@rocm_hsaco_fb::@top_k_dispatch_0_topk_2x40xf32 {
        ro %arg1[%c0 for %c320] : !stream.resource<external>{%c320},
        wo %arg2[%c0 for %c128] : !stream.resource<external>{%c128},
        wo %arg2[%c0 for %c128] : !stream.resource<external>{%c128}
      }
    } => !stream.timepoint
    %2 = stream.timepoint.await %1 => %result : !stream.resource<external>{%c128}
    %3 = stream.resource.subview %2[%c0] : !stream.resource<external>{%c128} -> !stream.resource<external>{%c24}
    %4 = stream.resource.subview %2[%c64] : !stream.resource<external>{%c128} -> !stream.resource<external>{%c24}
    %5 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %3 : tensor<2x3xf32> in !stream.resource<external>{%c24} -> !hal.buffer_view
    %6 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %4 : tensor<2x3xi32> in !stream.resource<external>{%c24} -> !hal.buffer_view
    util.return %5, %6 : !hal.buffer_view, !hal.buffer_view
  }
}