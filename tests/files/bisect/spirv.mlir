// A kernel is followed into its SPIR-V, although no launch names that. Only the first dump states the subgroup size,
// which the second folds in, and only an execution mode states the workgroup's size.
// RUN: bisect %s
// EXIT: 1
// OUT: main: wrong after Doubles
// OUT: right after Converts
// RUN: bisect %s -e count
// EXIT: 1
// OUT: count: wrong after Doubles
// OUT: right after Converts

// -----// IR Dump After Outlines (outlines) //----- //
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<subgroup_size = 4>>} {
  gpu.module @kernels {
    gpu.func @count(%out: memref<i32>, %step: i32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
      %sum = gpu.subgroup_reduce add %step : (i32) -> i32
      memref.store %sum, %out[] : memref<i32>
      gpu.return
    }
  }
  func.func @main(%out: memref<i32>) {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %step = arith.constant 3 : i32
    gpu.launch_func @kernels::@count blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%out : memref<i32>, %step : i32)
    return
  }
}

// -----// IR Dump After Converts (converts) //----- //
spirv.module @__spv__kernels Logical GLSL450 {
  spirv.GlobalVariable @out bind(0, 0) : !spirv.ptr<i32, StorageBuffer>
  spirv.GlobalVariable @step bind(0, 1) : !spirv.ptr<i32, StorageBuffer>
  spirv.func @count() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<i32, StorageBuffer>
    %0 = spirv.mlir.addressof @step : !spirv.ptr<i32, StorageBuffer>
    %step = spirv.Load "StorageBuffer" %0 : i32
    %c4 = spirv.Constant 4 : i32
    %sum = spirv.IMul %step, %c4 : i32
    spirv.Store "StorageBuffer" %out, %sum : i32
    spirv.Return
  }
  spirv.ExecutionMode @count "LocalSize", 8, 1, 1
}

// -----// IR Dump After Doubles (doubles) //----- //
spirv.module @__spv__kernels Logical GLSL450 {
  spirv.GlobalVariable @out bind(0, 0) : !spirv.ptr<i32, StorageBuffer>
  spirv.GlobalVariable @step bind(0, 1) : !spirv.ptr<i32, StorageBuffer>
  spirv.func @count() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<i32, StorageBuffer>
    %0 = spirv.mlir.addressof @step : !spirv.ptr<i32, StorageBuffer>
    %step = spirv.Load "StorageBuffer" %0 : i32
    %once = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %step : i32 -> i32
    %sum = spirv.IAdd %once, %once : i32
    spirv.Store "StorageBuffer" %out, %sum : i32
    spirv.Return
  }
  spirv.ExecutionMode @count "LocalSize", 8, 1, 1
}
