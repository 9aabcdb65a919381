// A vector names the source of a broadcast by its place in the workgroup.
// RUN: run %s --block 4,3,2 --subgroup-size 4 --input 0=24xi32=0 --expect 0=24xi32=18
!index = !spirv.ptr<i32, Input>
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !index
  spirv.func @broadcast(%out: !words) "None" {
    %zero = spirv.Constant 0 : i32
    %source = spirv.Constant dense<[2, 1, 1]> : vector<3xi32>
    %index = spirv.mlir.addressof @index : !index
    %t = spirv.Load "Input" %index : i32
    %shared = spirv.GroupBroadcast <Workgroup> %t, %source : i32, vector<3xi32>
    %place = spirv.AccessChain %out[%zero, %t] : !words, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %place, %shared : i32
    spirv.Return
  }
}
