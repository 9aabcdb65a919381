// A device with only 32-bit storage writes a byte with two atomics on its word. The last word of an array may reach past its end.
// RUN: run %s --block 5 --input 0=5xi8="1 2 3 4 5" --input 1=5xi8 --expect 1=5xi8="1 2 3 4 5"
// RUN: run %s --block 9 --input 0=5xi8=1 --input 1=9xi8
// EXIT: 1
// ERR: out-of-bounds
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.func @copy(%in: !words, %out: !words) "None" {
    %c0 = spirv.Constant 0 : i32
    %c4 = spirv.Constant 4 : i32
    %c8 = spirv.Constant 8 : i32
    %c255 = spirv.Constant 255 : i32
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %t = spirv.Load "Input" %index : i32
    %number = spirv.UDiv %t, %c4 : i32
    %byte = spirv.UMod %t, %c4 : i32
    %shift = spirv.IMul %byte, %c8 : i32
    %mask = spirv.ShiftLeftLogical %c255, %shift : i32, i32
    %others = spirv.Not %mask : i32
    %from = spirv.AccessChain %in[%c0, %number] : !words, i32, i32 -> !word
    %to = spirv.AccessChain %out[%c0, %number] : !words, i32, i32 -> !word
    %word = spirv.Load "StorageBuffer" %from : i32
    %own = spirv.BitwiseAnd %word, %mask : i32
    %0 = spirv.AtomicAnd <Device> <AcquireRelease|UniformMemory> %to, %others : !word
    %1 = spirv.AtomicOr <Device> <AcquireRelease|UniformMemory> %to, %own : !word
    spirv.Return
  }
}
