// Generic form names some attributes that custom form leaves unnamed. The subgroup size is the first that IREE's target offers.
// RUN: run %s --input 0=i32=0 --expect 0=i32=32
!out = !spirv.ptr<i32, StorageBuffer>
"builtin.module"() ({
  "spirv.module"() <{addressing_model = #spirv.addressing_model<Logical>, memory_model = #spirv.memory_model<GLSL450>}> ({
    "spirv.GlobalVariable"() <{binding = 0 : i32, descriptor_set = 0 : i32, sym_name = "out", type = !out}> : () -> ()
    "spirv.func"() <{function_control = #spirv.function_control<None>, function_type = () -> (), sym_name = "count"}> ({
      %c1 = "spirv.Constant"() <{value = 1 : i32}> : () -> i32
      %one = "spirv.SpecConstantOperation"() ({
        %product = "spirv.IMul"(%c1, %c1) : (i32, i32) -> i32
        "spirv.mlir.yield"(%product) : (i32) -> ()
      }) : () -> i32
      %lanes = "spirv.GroupNonUniformIAdd"(%one) <{execution_scope = #spirv.scope<Subgroup>, group_operation = #spirv.group_operation<Reduce>}> : (i32) -> i32
      %addend = "spirv.mlir.selection"() <{selection_control = #spirv.selection_control<None>}> ({
        "spirv.Switch"(%lanes, %c1, %lanes)[^merge, ^merge] <{case_operand_segments = array<i32: 1>, literals = dense<4> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 1, 1>}> : (i32, i32, i32) -> ()
      ^merge(%chosen: i32):
        "spirv.mlir.merge"(%chosen) : (i32) -> ()
      }) : () -> i32
      %out = "spirv.mlir.addressof"() <{variable = @out}> : () -> !out
      %old = "spirv.AtomicIAdd"(%out, %addend) <{memory_scope = #spirv.scope<Device>, semantics = #spirv.memory_semantics<None>}> : (!out, i32) -> i32
      "spirv.Return"() : () -> ()
    }) : () -> ()
    "spirv.EntryPoint"() <{execution_model = #spirv.execution_model<GLCompute>, fn = @count, interface = []}> : () -> ()
    "spirv.ExecutionMode"() <{execution_mode = #spirv.execution_mode<LocalSize>, fn = @count, values = [8 : i32, 1 : i32, 1 : i32]}> : () -> ()
  }) : () -> ()
}) {hal.executable.target = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "valhall1", wgp = <subgroup_size_choices = [4, 8]>>}>} : () -> ()
