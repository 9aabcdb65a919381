// Built-ins, push constants, specialization constants, and the layout of a binding.
// RUN: run %s -e ids --grid 1,2 --input 0=12x4xi32=0 --expect 0=12x4xi32="0 0 0 0  0 0 1 1  0 1 0 2  0 1 1 3  0 2 0 4  0 2 1 5  1 3 0 0  1 3 1 1  1 4 0 2  1 4 1 3  1 5 0 4  1 5 1 5"
// RUN: run %s -e ids --input 0=12x4xi32=0
// EXIT: 2
// ERR: how many workgroups
// RUN: run %s -e lanes --input 0=6x4xi32=0 --expect 0=6x4xi32="4 0 2 14  4 0 2 12  4 0 2 8  4 0 2 0  4 1 2 14  4 1 2 12"
// RUN: run %s -e lanes --subgroup-size 2 --input 0=6x4xi32=0 --expect 0=6x4xi32="2 0 3 2  2 0 3 0  2 1 3 2  2 1 3 0  2 2 3 2  2 2 3 0"
// RUN: run %s -e layout --constants 5,0,7,8 --input 1=10xi32=-1 --expect 1=10xi32="-1 5 -1 -1 7 8 -1 -1 6 4"
// RUN: run %s -e layout --input 1=10xi32=-1
// EXIT: 2
// ERR: give them with --constants
!ids = !spirv.ptr<vector<3xi32>, Input>
!id = !spirv.ptr<i32, Input>
!rows = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xi32>, stride=16> [0]), Block>, StorageBuffer>
!row = !spirv.ptr<vector<4xi32>, StorageBuffer>
!pushed = !spirv.struct<(i32 [0], vector<2xi32> [8])>
!pairs = !spirv.array<2 x vector<2xi32>, stride=16>
!padded = !spirv.struct<(i32 [4], !pairs [16])>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<subgroup_size = 4>>} {
  spirv.module @kernels Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
    spirv.SpecConstant @one = 1 : i32
    spirv.SpecConstant @two spec_id(0) = 2 : i32
    spirv.SpecConstant @three spec_id(1) = 3 : i32
    spirv.SpecConstantComposite @steps (@three, @two) : vector<2xi32>
    spirv.EXT.SpecConstantCompositeReplicate @twos (@two) : vector<2xi32>
    spirv.GlobalVariable @factors initializer(@steps) : !spirv.ptr<vector<2xi32>, Private>
    spirv.GlobalVariable @workgroup built_in("WorkgroupId") : !ids
    spirv.GlobalVariable @global built_in("GlobalInvocationId") : !ids
    spirv.GlobalVariable @local built_in("LocalInvocationId") : !ids
    spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !id
    spirv.GlobalVariable @linear built_in("GlobalLinearId") : !id
    spirv.GlobalVariable @size built_in("SubgroupSize") : !id
    spirv.GlobalVariable @subgroup built_in("SubgroupId") : !id
    spirv.GlobalVariable @subgroups built_in("NumSubgroups") : !id
    spirv.GlobalVariable @above built_in("SubgroupGtMask") : !spirv.ptr<vector<4xi32>, Input>
    spirv.GlobalVariable @pushed : !spirv.ptr<!pushed, PushConstant>
    spirv.GlobalVariable @rows bind(0, 0) : !rows
    spirv.GlobalVariable @padded bind(0, 1) : !spirv.ptr<!padded, StorageBuffer>
    spirv.func @ids() "None" {
      %c0 = spirv.Constant 0 : i32
      %c1 = spirv.Constant 1 : i32
      %0 = spirv.mlir.addressof @workgroup : !ids
      %1 = spirv.Load "Input" %0 : vector<3xi32>
      %workgroup_y = spirv.CompositeExtract %1[1 : i32] : vector<3xi32>
      %2 = spirv.mlir.addressof @global : !ids
      %3 = spirv.AccessChain %2[%c1] : !ids, i32 -> !id
      %global_y = spirv.Load "Input" %3 : i32
      %4 = spirv.mlir.addressof @local : !ids
      %5 = spirv.InBoundsAccessChain %4[%c0] : !ids, i32 -> !id
      %local_x = spirv.Load "Input" %5 : i32
      %6 = spirv.mlir.addressof @index : !id
      %index = spirv.Load "Input" %6 : i32
      %7 = spirv.mlir.addressof @linear : !id
      %linear = spirv.Load "Input" %7 : i32
      %values = spirv.CompositeConstruct %workgroup_y, %global_y, %local_x, %index : (i32, i32, i32, i32) -> vector<4xi32>
      %rows = spirv.mlir.addressof @rows : !rows
      %row = spirv.AccessChain %rows[%c0, %linear] : !rows, i32, i32 -> !row
      spirv.Store "StorageBuffer" %row, %values ["Aligned|Nontemporal", 16] : vector<4xi32>
      spirv.Return
    }
    spirv.func @lanes() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [6, 1, 1]>} {
      %c0 = spirv.Constant 0 : i32
      %0 = spirv.mlir.addressof @size : !id
      %size = spirv.Load "Input" %0 : i32
      %1 = spirv.mlir.addressof @subgroup : !id
      %subgroup = spirv.Load "Input" %1 : i32
      %2 = spirv.mlir.addressof @subgroups : !id
      %subgroups = spirv.Load "Input" %2 : i32
      %3 = spirv.mlir.addressof @above : !spirv.ptr<vector<4xi32>, Input>
      %4 = spirv.Load "Input" %3 : vector<4xi32>
      %above = spirv.CompositeExtract %4[0 : i32] : vector<4xi32>
      %5 = spirv.mlir.addressof @index : !id
      %index = spirv.Load "Input" %5 : i32
      %values = spirv.CompositeConstruct %size, %subgroup, %subgroups, %above : (i32, i32, i32, i32) -> vector<4xi32>
      %rows = spirv.mlir.addressof @rows : !rows
      %row = spirv.AccessChain %rows[%c0, %index] : !rows, i32, i32 -> !row
      spirv.Store "StorageBuffer" %row, %values : vector<4xi32>
      spirv.Return
    }
    spirv.func @layout() "None" {
      %0 = spirv.mlir.addressof @pushed : !spirv.ptr<!pushed, PushConstant>
      %pushed = spirv.Load "PushConstant" %0 : !pushed
      %scalar = spirv.CompositeExtract %pushed[0 : i32] : !pushed
      %first = spirv.CompositeExtract %pushed[1 : i32] : !pushed
      %1 = spirv.mlir.addressof @factors : !spirv.ptr<vector<2xi32>, Private>
      %factors = spirv.Load "Private" %1 : vector<2xi32>
      %twos = spirv.mlir.referenceof @twos : vector<2xi32>
      %copied = spirv.SpecConstantOperation wraps "spirv.BitwiseOr"(%twos, %twos) : (vector<2xi32>, vector<2xi32>) -> vector<2xi32>
      %second = spirv.IMul %factors, %copied : vector<2xi32>
      %pairs = spirv.CompositeConstruct %first, %second : (vector<2xi32>, vector<2xi32>) -> !pairs
      %whole = spirv.CompositeConstruct %scalar, %pairs : (i32, !pairs) -> !padded
      %staged = spirv.Variable : !spirv.ptr<!padded, Function>
      spirv.LifetimeStart %staged, 0 : !spirv.ptr<!padded, Function>
      spirv.Store "Function" %staged, %whole : !padded
      %padded = spirv.mlir.addressof @padded : !spirv.ptr<!padded, StorageBuffer>
      spirv.CopyMemory "StorageBuffer" %padded, "Function" %staged : !padded
      spirv.LifetimeStop %staged, 0 : !spirv.ptr<!padded, Function>
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @ids, @workgroup, @global, @local, @index, @linear, @rows
    spirv.ExecutionModeId @ids "LocalSizeId" @two, @three, @one
    spirv.ExecutionMode @ids "ContractionOff"
  }
}
