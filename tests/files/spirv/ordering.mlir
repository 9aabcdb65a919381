// A barrier or an atomic orders only the memory that its semantics name, and only within its scope.
// RUN: run %s -e fenced --block 8 --subgroup-size 4 --input 0=2xi32=0 --expect 0=2xi32="7 7"
// RUN: run %s -e fenced_before --block 8 --subgroup-size 4 --input 0=2xi32=0 --expect 0=2xi32="7 7"
// RUN: run %s -e other_memory --block 8 --subgroup-size 4 --input 0=2xi32=0
// EXIT: 1
// ERR: data-race
// RUN: run %s -e subgroup_only --block 8 --subgroup-size 8 --input 0=2xi32=0 --expect 0=2xi32="7 7"
// RUN: run %s -e subgroup_only --block 8 --subgroup-size 4 --input 0=2xi32=0
// EXIT: 1
// ERR: data-race
// RUN: run %s -e flag --block 8 --subgroup-size 4 --input 0=2xi32=0 --expect 0=2xi32="7 7"
// RUN: run %s -e flag_of_other_memory --block 8 --subgroup-size 4 --input 0=2xi32=0
// EXIT: 1
// ERR: data-race
// SIM-ONLY: a GPU's own subgroups do not let one of these wait for another
!data = !spirv.ptr<!spirv.struct<(!spirv.array<2 x i32, stride=4> [0])>, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer>
!flag = !spirv.ptr<i32, Workgroup>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @data bind(0, 0) : !data
  spirv.GlobalVariable @ready : !flag
  spirv.func @is_thread(%wanted: i32) -> i1 "None" {
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %t = spirv.Load "Input" %index : i32
    %is_it = spirv.IEqual %t, %wanted : i32
    spirv.ReturnValue %is_it : i1
  }
  // Thread 0 writes the first word, and says whether this is that thread.
  spirv.func @write() -> i1 "None" {
    %c0 = spirv.Constant 0 : i32
    %c7 = spirv.Constant 7 : i32
    %writes = spirv.FunctionCall @is_thread(%c0) : (i32) -> i1
    spirv.BranchConditional %writes, ^write, ^end
  ^write:
    %data = spirv.mlir.addressof @data : !data
    %first = spirv.AccessChain %data[%c0, %c0] : !data, i32, i32 -> !word
    spirv.Store "StorageBuffer" %first, %c7 : i32
    spirv.Branch ^end
  ^end:
    spirv.ReturnValue %writes : i1
  }
  // Thread 7 copies the first word to the second.
  spirv.func @read() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c7 = spirv.Constant 7 : i32
    %reads = spirv.FunctionCall @is_thread(%c7) : (i32) -> i1
    spirv.BranchConditional %reads, ^read, ^end
  ^read:
    %data = spirv.mlir.addressof @data : !data
    %first = spirv.AccessChain %data[%c0, %c0] : !data, i32, i32 -> !word
    %second = spirv.AccessChain %data[%c0, %c1] : !data, i32, i32 -> !word
    spirv.CopyMemory "StorageBuffer" %second, "StorageBuffer" %first : i32
    spirv.Branch ^end
  ^end:
    spirv.Return
  }
  spirv.func @fenced() "None" {
    %writes = spirv.FunctionCall @write() : () -> i1
    spirv.ControlBarrier <Workgroup>, <Device>, <AcquireRelease|UniformMemory>
    spirv.FunctionCall @read() : () -> ()
    spirv.Return
  }
  spirv.func @fenced_before() "None" {
    %writes = spirv.FunctionCall @write() : () -> i1
    spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory>
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.FunctionCall @read() : () -> ()
    spirv.Return
  }
  spirv.func @other_memory() "None" {
    %writes = spirv.FunctionCall @write() : () -> i1
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.FunctionCall @read() : () -> ()
    spirv.Return
  }
  spirv.func @subgroup_only() "None" {
    %writes = spirv.FunctionCall @write() : () -> i1
    spirv.ControlBarrier <Subgroup>, <Subgroup>, <AcquireRelease|UniformMemory>
    spirv.FunctionCall @read() : () -> ()
    spirv.Return
  }
  spirv.func @flag() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %ready = spirv.mlir.addressof @ready : !flag
    spirv.AtomicStore <Workgroup> <None> %ready, %c0 : !flag
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    %writes = spirv.FunctionCall @write() : () -> i1
    %signal = spirv.Select %writes, %c1, %c0 : i1, i32
    %before = spirv.AtomicOr <Workgroup> <Release|UniformMemory> %ready, %signal : !flag
    spirv.Branch ^wait
  ^wait:
    %seen = spirv.AtomicLoad <Workgroup> <Acquire|UniformMemory> %ready : !flag
    %is_ready = spirv.IEqual %seen, %c1 : i32
    spirv.BranchConditional %is_ready, ^go, ^wait
  ^go:
    spirv.FunctionCall @read() : () -> ()
    spirv.Return
  }
  spirv.func @flag_of_other_memory() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %ready = spirv.mlir.addressof @ready : !flag
    spirv.AtomicStore <Workgroup> <None> %ready, %c0 : !flag
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    %writes = spirv.FunctionCall @write() : () -> i1
    %signal = spirv.Select %writes, %c1, %c0 : i1, i32
    %before = spirv.AtomicOr <Workgroup> <Release> %ready, %signal : !flag
    spirv.Branch ^wait
  ^wait:
    %seen = spirv.AtomicLoad <Workgroup> <Acquire> %ready : !flag
    %is_ready = spirv.IEqual %seen, %c1 : i32
    spirv.BranchConditional %is_ready, ^go, ^wait
  ^go:
    spirv.FunctionCall @read() : () -> ()
    spirv.Return
  }
}
