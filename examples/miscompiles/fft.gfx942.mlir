module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #hal.device.target<"hip", [#hal.executable.target<"rocm", "rocm-hsaco-fb", {abi = "hip", iree.encoding.resolver = #iree_gpu.gpu_encoding_resolver<>, iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, mma = [<MFMA_F32_16x16x16_BF16>, <MFMA_F32_32x32x8_BF16>, <MFMA_F32_16x16x32_F8E5M2FNUZ>, <MFMA_F32_16x16x32_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_I32_16x16x32_I8>, <MFMA_I32_32x32x16_I8>, <MFMA_F64_16x16x4_F64>, <MFMA_F32_16x16x4_F32>, <MFMA_F32_16x16x16_F16>, <MFMA_F32_32x32x8_F16>, <MFMA_F32_4x4x4x16B_F16>, <MFMA_F32_16x16x4x4B_F16>, <MFMA_F32_32x32x4x2B_F16>, <MFMA_F32_4x4x4x16B_BF16>, <MFMA_F32_16x16x4x4B_BF16>, <MFMA_F32_32x32x4x2B_BF16>, <MFMA_F32_4x4x1x16B_F32>, <MFMA_F32_16x16x1x4B_F32>, <MFMA_F32_32x32x1x2B_F32>, <MFMA_F64_4x4x4x4B_F64>, <MFMA_I32_4x4x4x16B_I8>, <MFMA_I32_16x16x4x4B_I8>, <MFMA_I32_32x32x4x2B_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647], max_load_instruction_bits = 128, simds_per_wgp = 4, vgpr_space_bits = 16384, dma_sizes = [32], workgroup_memory_bank_count = 32>>, ukernels = "none"}>]> : !hal.device
  hal.executable private @fft_dispatch_0 {
    hal.executable.variant public @rocm_hsaco_fb target(<"rocm", "rocm-hsaco-fb", {abi = "hip", iree.encoding.resolver = #iree_gpu.gpu_encoding_resolver<>, iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, mma = [<MFMA_F32_16x16x16_BF16>, <MFMA_F32_32x32x8_BF16>, <MFMA_F32_16x16x32_F8E5M2FNUZ>, <MFMA_F32_16x16x32_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_I32_16x16x32_I8>, <MFMA_I32_32x32x16_I8>, <MFMA_F64_16x16x4_F64>, <MFMA_F32_16x16x4_F32>, <MFMA_F32_16x16x16_F16>, <MFMA_F32_32x32x8_F16>, <MFMA_F32_4x4x4x16B_F16>, <MFMA_F32_16x16x4x4B_F16>, <MFMA_F32_32x32x4x2B_F16>, <MFMA_F32_4x4x4x16B_BF16>, <MFMA_F32_16x16x4x4B_BF16>, <MFMA_F32_32x32x4x2B_BF16>, <MFMA_F32_4x4x1x16B_F32>, <MFMA_F32_16x16x1x4B_F32>, <MFMA_F32_32x32x1x2B_F32>, <MFMA_F64_4x4x4x4B_F64>, <MFMA_I32_4x4x4x16B_I8>, <MFMA_I32_16x16x4x4B_I8>, <MFMA_I32_32x32x4x2B_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647], max_load_instruction_bits = 128, simds_per_wgp = 4, vgpr_space_bits = 16384, dma_sizes = [32], workgroup_memory_bank_count = 32>>, ukernels = "none"}>) {
      hal.executable.export public @fft_dispatch_0_fft_8xf32 ordinal(0) layout(#hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, Indirect>, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) count(%arg0: !hal.device) -> (index, index, index) {
        %c4 = arith.constant 4 : index
        %c1 = arith.constant 1 : index
        hal.return %c4, %c1, %c1 : index, index, index
      } <workgroup_size = [64 : index, 1 : index, 1 : index]>
      builtin.module {
        llvm.func @fft_dispatch_0_fft_8xf32(%arg0: !llvm.ptr<1> {llvm.align = 16 : i32, llvm.inreg, llvm.noalias, llvm.nonnull, llvm.noundef}, %arg1: !llvm.ptr<1> {llvm.align = 16 : i32, llvm.inreg, llvm.noalias, llvm.nonnull, llvm.noundef}) attributes {gpu.known_block_size = array<i32: 64, 1, 1>, rocdl.flat_work_group_size = "64,64", rocdl.kernel, rocdl.reqd_work_group_size = array<i32: 64, 1, 1>} {
          %0 = llvm.mlir.constant(1 : i32) : i32
          %1 = llvm.mlir.constant(2 : i32) : i32
          %2 = llvm.mlir.constant(0.000000e+00 : f32) : f32
          %3 = llvm.mlir.constant(0 : i64) : i64
          %4 = llvm.mlir.poison : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)>
          %5 = llvm.insertvalue %arg0, %4[0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %6 = llvm.insertvalue %arg0, %5[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %7 = llvm.mlir.constant(0 : i64) : i64
          %8 = llvm.insertvalue %7, %6[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %9 = llvm.mlir.constant(8 : i64) : i64
          %10 = llvm.insertvalue %9, %8[3, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %11 = llvm.mlir.constant(1 : i64) : i64
          %12 = llvm.insertvalue %11, %10[4, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %13 = llvm.extractvalue %12[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %14 = llvm.mlir.constant(true) : i1
          %15 = llvm.mlir.constant(64 : i64) : i64
          llvm.intr.assume %14 ["align"(%13, %15 : !llvm.ptr<1>, i64)] : i1
          %16 = llvm.mlir.constant(32 : i64) : i64
          %17 = llvm.extractvalue %12[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %18 = llvm.mlir.constant(0 : i64) : i64
          %19 = llvm.extractvalue %12[3] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %20 = llvm.extractvalue %12[4] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %21 = llvm.mlir.constant(0 : i16) : i16
          %22 = llvm.mlir.constant(159744 : i32) : i32
          %23 = llvm.trunc %16 : i64 to i32
          %24 = rocdl.make.buffer.rsrc %17, %21, %23, %22 : <1>, i32 to <7>
          %25 = llvm.mlir.poison : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)>
          %26 = llvm.insertvalue %24, %25[0] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %27 = llvm.insertvalue %24, %26[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %28 = llvm.insertvalue %18, %27[2] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %29 = llvm.insertvalue %19, %28[3] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %30 = llvm.insertvalue %20, %29[4] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %31 = llvm.mlir.poison : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)>
          %32 = llvm.insertvalue %arg1, %31[0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %33 = llvm.insertvalue %arg1, %32[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %34 = llvm.mlir.constant(0 : i64) : i64
          %35 = llvm.insertvalue %34, %33[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %36 = llvm.mlir.constant(8 : i64) : i64
          %37 = llvm.insertvalue %36, %35[3, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %38 = llvm.mlir.constant(1 : i64) : i64
          %39 = llvm.insertvalue %38, %37[4, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %40 = llvm.extractvalue %39[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %41 = llvm.mlir.constant(true) : i1
          %42 = llvm.mlir.constant(64 : i64) : i64
          llvm.intr.assume %41 ["align"(%40, %42 : !llvm.ptr<1>, i64)] : i1
          %43 = llvm.mlir.constant(32 : i64) : i64
          %44 = llvm.extractvalue %39[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %45 = llvm.mlir.constant(0 : i64) : i64
          %46 = llvm.extractvalue %39[3] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %47 = llvm.extractvalue %39[4] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<1 x i64>, array<1 x i64>)> 
          %48 = llvm.mlir.constant(0 : i16) : i16
          %49 = llvm.mlir.constant(159744 : i32) : i32
          %50 = llvm.trunc %43 : i64 to i32
          %51 = rocdl.make.buffer.rsrc %44, %48, %50, %49 : <1>, i32 to <7>
          %52 = llvm.mlir.poison : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)>
          %53 = llvm.insertvalue %51, %52[0] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %54 = llvm.insertvalue %51, %53[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %55 = llvm.insertvalue %45, %54[2] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %56 = llvm.insertvalue %46, %55[3] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %57 = llvm.insertvalue %47, %56[4] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %58 = rocdl.workgroup.id.x range <i32, 0, 4> : i32
          %59 = llvm.sext %58 : i32 to i64
          %60 = llvm.trunc %59 : i64 to i32
          %61 = llvm.mul %60, %1 overflow<nsw> : i32
          %62 = llvm.zext %61 : i32 to i64
          %63 = llvm.extractvalue %30[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %64 = llvm.getelementptr inbounds|nuw %63[%62] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          %65 = llvm.load %64 : !llvm.ptr<7> -> f32
          %66 = llvm.add %61, %0 overflow<nsw> : i32
          %67 = llvm.zext %66 : i32 to i64
          %68 = llvm.extractvalue %57[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %69 = llvm.getelementptr inbounds|nuw %68[%62] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          %70 = llvm.load %69 : !llvm.ptr<7> -> f32
          %71 = llvm.extractvalue %30[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %72 = llvm.getelementptr inbounds|nuw %71[%67] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          %73 = llvm.load %72 : !llvm.ptr<7> -> f32
          %74 = llvm.extractvalue %57[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %75 = llvm.getelementptr inbounds|nuw %74[%67] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          %76 = llvm.load %75 : !llvm.ptr<7> -> f32
          %77 = llvm.fmul %76, %2 : f32
          %78 = llvm.fmul %73, %2 : f32
          %79 = llvm.fsub %73, %77 : f32
          %80 = llvm.fadd %76, %78 : f32
          %81 = llvm.fadd %65, %79 : f32
          %82 = llvm.fadd %70, %80 : f32
          %83 = llvm.fsub %65, %79 : f32
          %84 = llvm.fsub %70, %80 : f32
          %85 = llvm.extractvalue %30[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %86 = llvm.getelementptr inbounds|nuw %85[%62] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          llvm.store %81, %86 : f32, !llvm.ptr<7>
          %87 = llvm.extractvalue %57[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %88 = llvm.getelementptr inbounds|nuw %87[%62] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          llvm.store %82, %88 : f32, !llvm.ptr<7>
          %89 = llvm.extractvalue %30[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %90 = llvm.getelementptr inbounds|nuw %89[%67] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          llvm.store %83, %90 : f32, !llvm.ptr<7>
          %91 = llvm.extractvalue %57[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<1 x i64>, array<1 x i64>)> 
          %92 = llvm.getelementptr inbounds|nuw %91[%67] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, f32
          llvm.store %84, %92 : f32, !llvm.ptr<7>
          llvm.return
        }
      }
    }
  }
  util.func public @fft(%arg0: !hal.buffer_view, %arg1: !hal.buffer_view) -> (!hal.buffer_view, !hal.buffer_view) attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @fft(%input0: tensor<8xf32>, %input1: tensor<8xf32>) -> (%output0: tensor<8xf32>, %output1: tensor<8xf32>)"}} {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %c8 = arith.constant 8 : index
    %element_type_f32 = hal.element_type<f32> : i32
    %dense_row_major = hal.encoding_type<dense_row_major> : i32
    hal.buffer_view.assert<%arg0 : !hal.buffer_view> message("input0") shape([%c8]) type(%element_type_f32) encoding(%dense_row_major)
    %0 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<8xf32> in !stream.resource<external>{%c32}
    hal.buffer_view.assert<%arg1 : !hal.buffer_view> message("input1") shape([%c8]) type(%element_type_f32) encoding(%dense_row_major)
    %1 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg1 : !hal.buffer_view -> tensor<8xf32> in !stream.resource<external>{%c32}
    %2 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) with(%0 as %arg2: !stream.resource<external>{%c32}, %1 as %arg3: !stream.resource<external>{%c32}) {
      stream.cmd.dispatch @fft_dispatch_0::@rocm_hsaco_fb::@fft_dispatch_0_fft_8xf32 {
        rw %arg2[%c0 for %c32] : !stream.resource<external>{%c32},
        rw %arg3[%c0 for %c32] : !stream.resource<external>{%c32}
      }
    } => !stream.timepoint
    %3:2 = stream.timepoint.await %2 => %0, %1 : !stream.resource<external>{%c32}, !stream.resource<external>{%c32}
    %4 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %3#0 : tensor<8xf32> in !stream.resource<external>{%c32} -> !hal.buffer_view
    %5 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %3#1 : tensor<8xf32> in !stream.resource<external>{%c32} -> !hal.buffer_view
    util.return %4, %5 : !hal.buffer_view, !hal.buffer_view
  }
}