module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #hal.device.target<"hip", [#hal.executable.target<"rocm", "rocm-hsaco-fb", {abi = "hip", iree.encoding.resolver = #iree_gpu.gpu_encoding_resolver<>, iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, mma = [<MFMA_F32_16x16x16_BF16>, <MFMA_F32_32x32x8_BF16>, <MFMA_F32_16x16x32_F8E5M2FNUZ>, <MFMA_F32_16x16x32_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_I32_16x16x32_I8>, <MFMA_I32_32x32x16_I8>, <MFMA_F64_16x16x4_F64>, <MFMA_F32_16x16x4_F32>, <MFMA_F32_16x16x16_F16>, <MFMA_F32_32x32x8_F16>, <MFMA_F32_4x4x4x16B_F16>, <MFMA_F32_16x16x4x4B_F16>, <MFMA_F32_32x32x4x2B_F16>, <MFMA_F32_4x4x4x16B_BF16>, <MFMA_F32_16x16x4x4B_BF16>, <MFMA_F32_32x32x4x2B_BF16>, <MFMA_F32_4x4x1x16B_F32>, <MFMA_F32_16x16x1x4B_F32>, <MFMA_F32_32x32x1x2B_F32>, <MFMA_F64_4x4x4x4B_F64>, <MFMA_I32_4x4x4x16B_I8>, <MFMA_I32_16x16x4x4B_I8>, <MFMA_I32_32x32x4x2B_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647], max_load_instruction_bits = 128, simds_per_wgp = 4, vgpr_space_bits = 16384, dma_sizes = [32], workgroup_memory_bank_count = 32>>, ukernels = "none"}>]> : !hal.device
  hal.executable private @scan_dispatch_0 {
    hal.executable.variant public @rocm_hsaco_fb target(<"rocm", "rocm-hsaco-fb", {abi = "hip", iree.encoding.resolver = #iree_gpu.gpu_encoding_resolver<>, iree_codegen.default_tuning_spec = #rocm.builtin.tuning_module<"iree_default_tuning_spec_gfx942.mlir">, iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp64|fp32|fp16|int64|int32|int16|int8, storage = b64|b32|b16|b8, subgroup = shuffle|arithmetic, dot = dp4xi8toi32, mma = [<MFMA_F32_16x16x16_BF16>, <MFMA_F32_32x32x8_BF16>, <MFMA_F32_16x16x32_F8E5M2FNUZ>, <MFMA_F32_16x16x32_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ>, <MFMA_F32_16x16x32_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ>, <MFMA_F32_32x32x16_F8E5M2FNUZ_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ>, <MFMA_F32_32x32x16_F8E4M3FNUZ_F8E5M2FNUZ>, <MFMA_I32_16x16x32_I8>, <MFMA_I32_32x32x16_I8>, <MFMA_F64_16x16x4_F64>, <MFMA_F32_16x16x4_F32>, <MFMA_F32_16x16x16_F16>, <MFMA_F32_32x32x8_F16>, <MFMA_F32_4x4x4x16B_F16>, <MFMA_F32_16x16x4x4B_F16>, <MFMA_F32_32x32x4x2B_F16>, <MFMA_F32_4x4x4x16B_BF16>, <MFMA_F32_16x16x4x4B_BF16>, <MFMA_F32_32x32x4x2B_BF16>, <MFMA_F32_4x4x1x16B_F32>, <MFMA_F32_16x16x1x4B_F32>, <MFMA_F32_32x32x1x2B_F32>, <MFMA_F64_4x4x4x4B_F64>, <MFMA_I32_4x4x4x16B_I8>, <MFMA_I32_16x16x4x4B_I8>, <MFMA_I32_32x32x4x2B_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647], max_load_instruction_bits = 128, simds_per_wgp = 4, vgpr_space_bits = 16384, dma_sizes = [32], workgroup_memory_bank_count = 32>>, ukernels = "none"}>) {
      hal.executable.export public @scan_dispatch_0_scan_5x6xi32_dispatch_tensor_store ordinal(0) layout(#hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">, #hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) count(%arg0: !hal.device) -> (index, index, index) {
        %c1 = arith.constant 1 : index
        hal.return %c1, %c1, %c1 : index, index, index
      } <workgroup_size = [128 : index, 1 : index, 1 : index], subgroup_size = 64>
      builtin.module {
        llvm.mlir.global private @__shared_memory__() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<6 x i32>
        llvm.func @scan_dispatch_0_scan_5x6xi32_dispatch_tensor_store(%arg0: !llvm.ptr<1> {llvm.align = 16 : i32, llvm.inreg, llvm.noalias, llvm.nonnull, llvm.noundef, llvm.readonly}, %arg1: !llvm.ptr<1> {llvm.align = 16 : i32, llvm.inreg, llvm.noalias, llvm.nonnull, llvm.noundef}) attributes {gpu.known_block_size = array<i32: 128, 1, 1>, rocdl.flat_work_group_size = "128,128", rocdl.kernel, rocdl.reqd_work_group_size = array<i32: 128, 1, 1>} {
          %0 = llvm.mlir.constant(0 : i64) : i64
          %1 = llvm.mlir.constant(0 : i32) : i32
          %2 = llvm.mlir.constant(6 : i32) : i32
          %3 = llvm.mlir.constant(1 : i32) : i32
          %4 = llvm.mlir.constant(5 : i32) : i32
          %5 = llvm.mlir.constant(6 : i64) : i64
          %6 = llvm.mlir.constant(1 : i64) : i64
          %7 = llvm.mlir.zero : !llvm.ptr
          %8 = llvm.getelementptr %7[%5] : (!llvm.ptr, i64) -> !llvm.ptr, i32
          %9 = llvm.ptrtoint %8 : !llvm.ptr to i64
          %10 = llvm.mlir.addressof @__shared_memory__ : !llvm.ptr<3>
          %11 = llvm.getelementptr %10[0, 0] : (!llvm.ptr<3>) -> !llvm.ptr<3>, !llvm.array<6 x i32>
          %12 = llvm.mlir.constant(3735928559 : i64) : i64
          %13 = llvm.inttoptr %12 : i64 to !llvm.ptr<3>
          %14 = llvm.mlir.poison : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)>
          %15 = llvm.insertvalue %13, %14[0] : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)> 
          %16 = llvm.insertvalue %11, %15[1] : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)> 
          %17 = llvm.mlir.constant(0 : i64) : i64
          %18 = llvm.insertvalue %17, %16[2] : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)> 
          %19 = llvm.insertvalue %5, %18[3, 0] : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)> 
          %20 = llvm.insertvalue %6, %19[4, 0] : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)> 
          %21 = llvm.mlir.poison : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)>
          %22 = llvm.insertvalue %arg0, %21[0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %23 = llvm.insertvalue %arg0, %22[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %24 = llvm.mlir.constant(0 : i64) : i64
          %25 = llvm.insertvalue %24, %23[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %26 = llvm.mlir.constant(5 : i64) : i64
          %27 = llvm.insertvalue %26, %25[3, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %28 = llvm.mlir.constant(6 : i64) : i64
          %29 = llvm.insertvalue %28, %27[4, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %30 = llvm.mlir.constant(6 : i64) : i64
          %31 = llvm.insertvalue %30, %29[3, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %32 = llvm.mlir.constant(1 : i64) : i64
          %33 = llvm.insertvalue %32, %31[4, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %34 = llvm.extractvalue %33[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %35 = llvm.mlir.constant(true) : i1
          %36 = llvm.mlir.constant(64 : i64) : i64
          llvm.intr.assume %35 ["align"(%34, %36 : !llvm.ptr<1>, i64)] : i1
          %37 = llvm.mlir.constant(120 : i64) : i64
          %38 = llvm.extractvalue %33[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %39 = llvm.mlir.constant(0 : i64) : i64
          %40 = llvm.extractvalue %33[3] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %41 = llvm.extractvalue %33[4] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %42 = llvm.mlir.constant(0 : i16) : i16
          %43 = llvm.mlir.constant(159744 : i32) : i32
          %44 = llvm.trunc %37 : i64 to i32
          %45 = rocdl.make.buffer.rsrc %38, %42, %44, %43 : <1>, i32 to <7>
          %46 = llvm.mlir.poison : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)>
          %47 = llvm.insertvalue %45, %46[0] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %48 = llvm.insertvalue %45, %47[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %49 = llvm.insertvalue %39, %48[2] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %50 = llvm.insertvalue %40, %49[3] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %51 = llvm.insertvalue %41, %50[4] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %52 = llvm.mlir.poison : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)>
          %53 = llvm.insertvalue %arg1, %52[0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %54 = llvm.insertvalue %arg1, %53[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %55 = llvm.mlir.constant(0 : i64) : i64
          %56 = llvm.insertvalue %55, %54[2] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %57 = llvm.mlir.constant(5 : i64) : i64
          %58 = llvm.insertvalue %57, %56[3, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %59 = llvm.mlir.constant(6 : i64) : i64
          %60 = llvm.insertvalue %59, %58[4, 0] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %61 = llvm.mlir.constant(6 : i64) : i64
          %62 = llvm.insertvalue %61, %60[3, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %63 = llvm.mlir.constant(1 : i64) : i64
          %64 = llvm.insertvalue %63, %62[4, 1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %65 = llvm.extractvalue %64[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %66 = llvm.mlir.constant(true) : i1
          %67 = llvm.mlir.constant(64 : i64) : i64
          llvm.intr.assume %66 ["align"(%65, %67 : !llvm.ptr<1>, i64)] : i1
          %68 = llvm.mlir.constant(120 : i64) : i64
          %69 = llvm.extractvalue %64[1] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %70 = llvm.mlir.constant(0 : i64) : i64
          %71 = llvm.extractvalue %64[3] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %72 = llvm.extractvalue %64[4] : !llvm.struct<(ptr<1>, ptr<1>, i64, array<2 x i64>, array<2 x i64>)> 
          %73 = llvm.mlir.constant(0 : i16) : i16
          %74 = llvm.mlir.constant(159744 : i32) : i32
          %75 = llvm.trunc %68 : i64 to i32
          %76 = rocdl.make.buffer.rsrc %69, %73, %75, %74 : <1>, i32 to <7>
          %77 = llvm.mlir.poison : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)>
          %78 = llvm.insertvalue %76, %77[0] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %79 = llvm.insertvalue %76, %78[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %80 = llvm.insertvalue %70, %79[2] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %81 = llvm.insertvalue %71, %80[3] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %82 = llvm.insertvalue %72, %81[4] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          llvm.br ^bb1(%1 : i32)
        ^bb1(%83: i32):  // 2 preds: ^bb0, ^bb2
          %84 = llvm.icmp "slt" %83, %2 : i32
          llvm.cond_br %84, ^bb2, ^bb3(%1 : i32)
        ^bb2:  // pred: ^bb1
          %85 = llvm.zext %83 : i32 to i64
          %86 = llvm.extractvalue %20[1] : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)> 
          %87 = llvm.getelementptr inbounds|nuw %86[%85] : (!llvm.ptr<3>, i64) -> !llvm.ptr<3>, i32
          llvm.store %1, %87 : i32, !llvm.ptr<3>
          %88 = llvm.add %83, %3 overflow<nsw> : i32
          llvm.br ^bb1(%88 : i32)
        ^bb3(%89: i32):  // 2 preds: ^bb1, ^bb10
          %90 = llvm.icmp "slt" %89, %4 : i32
          llvm.cond_br %90, ^bb4, ^bb11
        ^bb4:  // pred: ^bb3
          %91 = llvm.zext %89 : i32 to i64
          %92 = llvm.icmp "eq" %89, %1 : i32
          llvm.br ^bb5(%1 : i32)
        ^bb5(%93: i32):  // 2 preds: ^bb4, ^bb9
          %94 = llvm.icmp "slt" %93, %2 : i32
          llvm.cond_br %94, ^bb6, ^bb10
        ^bb6:  // pred: ^bb5
          %95 = llvm.zext %93 : i32 to i64
          llvm.cond_br %92, ^bb7, ^bb8
        ^bb7:  // pred: ^bb6
          %96 = llvm.extractvalue %20[1] : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)> 
          %97 = llvm.getelementptr inbounds|nuw %96[%95] : (!llvm.ptr<3>, i64) -> !llvm.ptr<3>, i32
          %98 = llvm.load %97 : !llvm.ptr<3> -> i32
          %99 = llvm.extractvalue %82[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %100 = llvm.mlir.constant(6 : i64) : i64
          %101 = llvm.mul %91, %100 overflow<nsw, nuw> : i64
          %102 = llvm.add %101, %95 overflow<nsw, nuw> : i64
          %103 = llvm.getelementptr inbounds|nuw %99[%102] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, i32
          llvm.store %98, %103 : i32, !llvm.ptr<7>
          llvm.br ^bb9
        ^bb8:  // pred: ^bb6
          %104 = llvm.sub %89, %3 : i32
          %105 = llvm.sext %104 : i32 to i64
          %106 = llvm.extractvalue %82[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %107 = llvm.mlir.constant(6 : i64) : i64
          %108 = llvm.mul %105, %107 overflow<nsw, nuw> : i64
          %109 = llvm.add %108, %95 overflow<nsw, nuw> : i64
          %110 = llvm.getelementptr inbounds|nuw %106[%109] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, i32
          %111 = llvm.load %110 : !llvm.ptr<7> -> i32
          %112 = llvm.extractvalue %51[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %113 = llvm.mlir.constant(6 : i64) : i64
          %114 = llvm.mul %105, %113 overflow<nsw, nuw> : i64
          %115 = llvm.add %114, %95 overflow<nsw, nuw> : i64
          %116 = llvm.getelementptr inbounds|nuw %112[%115] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, i32
          %117 = llvm.load %116 : !llvm.ptr<7> -> i32
          %118 = llvm.add %111, %117 : i32
          %119 = llvm.extractvalue %82[1] : !llvm.struct<(ptr<7>, ptr<7>, i64, array<2 x i64>, array<2 x i64>)> 
          %120 = llvm.mlir.constant(6 : i64) : i64
          %121 = llvm.mul %91, %120 overflow<nsw, nuw> : i64
          %122 = llvm.add %121, %95 overflow<nsw, nuw> : i64
          %123 = llvm.getelementptr inbounds|nuw %119[%122] : (!llvm.ptr<7>, i64) -> !llvm.ptr<7>, i32
          llvm.store %118, %123 : i32, !llvm.ptr<7>
          %124 = llvm.extractvalue %20[1] : !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)> 
          %125 = llvm.getelementptr inbounds|nuw %124[%95] : (!llvm.ptr<3>, i64) -> !llvm.ptr<3>, i32
          llvm.store %118, %125 : i32, !llvm.ptr<3>
          llvm.br ^bb9
        ^bb9:  // 2 preds: ^bb7, ^bb8
          %126 = llvm.add %93, %3 overflow<nsw> : i32
          llvm.br ^bb5(%126 : i32)
        ^bb10:  // pred: ^bb5
          %127 = llvm.add %89, %3 overflow<nsw> : i32
          llvm.br ^bb3(%127 : i32)
        ^bb11:  // pred: ^bb3
          llvm.return
        }
      }
    }
  }
  util.func public @scan(%arg0: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @scan(%input0: tensor<5x6xi32>) -> (%output0: tensor<5x6xi32>)"}} {
    %c0 = arith.constant 0 : index
    %c120 = arith.constant 120 : index
    %c6 = arith.constant 6 : index
    %c5 = arith.constant 5 : index
    %element_type_i32 = hal.element_type<i32> : i32
    %dense_row_major = hal.encoding_type<dense_row_major> : i32
    hal.buffer_view.assert<%arg0 : !hal.buffer_view> message("input0") shape([%c5, %c6]) type(%element_type_i32) encoding(%dense_row_major)
    %0 = stream.tensor.import on(#hal.device.affinity<@__device_0>) %arg0 : !hal.buffer_view -> tensor<5x6xi32> in !stream.resource<external>{%c120}
    %result, %result_timepoint = stream.resource.alloca uninitialized on(#hal.device.affinity<@__device_0>) : !stream.resource<external>{%c120} => !stream.timepoint
    %1 = stream.cmd.execute on(#hal.device.affinity<@__device_0>) await(%result_timepoint) => with(%0 as %arg1: !stream.resource<external>{%c120}, %result as %arg2: !stream.resource<external>{%c120}) {
      stream.cmd.dispatch @scan_dispatch_0::@rocm_hsaco_fb::@scan_dispatch_0_scan_5x6xi32_dispatch_tensor_store {
        ro %arg1[%c0 for %c120] : !stream.resource<external>{%c120},
        wo %arg2[%c0 for %c120] : !stream.resource<external>{%c120}
      }
    } => !stream.timepoint
    %2 = stream.timepoint.await %1 => %result : !stream.resource<external>{%c120}
    %3 = stream.tensor.export on(#hal.device.affinity<@__device_0>) %2 : tensor<5x6xi32> in !stream.resource<external>{%c120} -> !hal.buffer_view
    util.return %3 : !hal.buffer_view
  }
}