// A thread returns from inside a selection in a loop, and the others go on. The helper returns from a switch.
// RUN: run %s -e triangles --input 0=6xi32=-1 --expect 0=6xi32="100 201 3 306 -1 -1"
// RUN: run %s -e bits --input 0=i32=37 --expect ret0=i32=6
// RUN: run %s -e bonus --input 0=i32=1 --expect ret0=i32=200
// RUN: run %s -e bonus --input 0=i32=9
// EXIT: 1
// ERR: undefined-behavior
// ERR: unreachable
!out = !spirv.ptr<!spirv.struct<(!spirv.array<6 x i32, stride=4> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @out bind(0, 0) : !out
  spirv.func @bonus(%t: i32) -> i32 "Pure" {
    %c0 = spirv.Constant 0 : i32
    %c100 = spirv.Constant 100 : i32
    %c200 = spirv.Constant 200 : i32
    %c300 = spirv.Constant 300 : i32
    %chosen = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.Switch %t : i32, [default: ^never, 0: ^merge(%c100 : i32), 1: ^merge(%c200 : i32), 2: ^none, 3: ^merge(%c300 : i32)]
    ^none:
      spirv.ReturnValue %c0 : i32
    ^never:
      spirv.Unreachable
    ^merge(%value: i32):
      spirv.mlir.merge %value : i32
    }
    spirv.ReturnValue %chosen : i32
  }
  spirv.func @bits(%x: i32) -> i32 "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %count = spirv.Variable init(%c0) : !spirv.ptr<i32, Function>
    spirv.mlir.loop control(DontUnroll) {
      spirv.Branch ^header(%x : i32)
    ^header(%rest: i32):
      %more = spirv.INotEqual %rest, %c0 : i32
      spirv.BranchConditional %more, ^continue, ^merge
    ^continue:
      %before = spirv.Load "Function" %count : i32
      %after = spirv.IAdd %before, %c1 : i32
      spirv.Store "Function" %count, %after : i32
      %halved = spirv.ShiftRightLogical %rest, %c1 : i32, i32
      spirv.Branch ^header(%halved : i32)
    ^merge:
      spirv.mlir.merge
    }
    %total = spirv.Load "Function" %count : i32
    spirv.ReturnValue %total : i32
  }
  spirv.func @triangles() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c4 = spirv.Constant 4 : i32
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %t = spirv.Load "Input" %index : i32
    %total = spirv.mlir.loop -> i32 {
      spirv.Branch ^header(%c0, %c0 : i32, i32)
    ^header(%i: i32, %sum: i32):
      %more = spirv.SLessThanEqual %i, %t : i32
      spirv.BranchConditional %more [9, 1], ^body, ^merge
    ^body:
      %too_far = spirv.IEqual %i, %c4 : i32
      spirv.mlir.selection {
        spirv.BranchConditional %too_far, ^leave, ^stay
      ^leave:
        spirv.Return
      ^stay:
        spirv.mlir.merge
      }
      spirv.Branch ^continue
    ^continue:
      %next_sum = spirv.IAdd %sum, %i : i32
      %next = spirv.IAdd %i, %c1 : i32
      spirv.Branch ^header(%next, %next_sum : i32, i32)
    ^merge:
      spirv.mlir.merge %sum : i32
    }
    %bonus = spirv.FunctionCall @bonus(%t) : (i32) -> i32
    %result = spirv.IAdd %total, %bonus : i32
    %out = spirv.mlir.addressof @out : !out
    %place = spirv.AccessChain %out[%c0, %t] : !out, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %place, %result : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @triangles, @index, @out
  spirv.ExecutionMode @triangles "LocalSize", 6, 1, 1
}
