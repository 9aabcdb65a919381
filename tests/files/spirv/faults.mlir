// Faults that only SPIR-V's types and decorations show.
// RUN: run %s -e row --input 0=8xi32=0 --input 1=i32=3 --expect 0=8xi32="0 0 0 3 0 0 0 0"
// An index past its row is a fault even inside the buffer, but only where its pointer is used.
// RUN: run %s -e row --input 0=8xi32=0 --input 1=i32=4
// EXIT: 1
// ERR: out-of-bounds
// RUN: run %s -e row --input 0=8xi32=0 --input 1=i32=5 --expect 0=8xi32=0
// RUN: run %s -e read_only --input 0=8xi32=0
// EXIT: 1
// ERR: read-only memory is written
// RUN: run %s -e misaligned --input 0=8xi32=0
// EXIT: 1
// ERR: at byte 4 of its buffer is misaligned
// RUN: run %s -e wide_shift --input 0=8xi32=0
// EXIT: 1
// ERR: undefined-behavior
// RUN: run %s -e unwritten --input 0=8xi32=0
// EXIT: 1
// ERR: uninitialized
// RUN: run %s -e misaligned --input 0=8xi32=0 --block 1,1,5
// EXIT: 1
// ERR: 5 threads along z in a workgroup, and its target allows 4
!grid = !spirv.ptr<!spirv.struct<(!spirv.array<2 x !spirv.array<4 x i32, stride=4>, stride=16> [0])>, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer>
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<max_compute_workgroup_size = [8, 8, 4]>>
} {
  spirv.GlobalVariable @constant bind(0, 0) {non_writable} : !grid
  spirv.func @row(%grid: !grid, %column: i32) "None" {
    %c0 = spirv.Constant 0 : i32
    %c5 = spirv.Constant 5 : i32
    %place = spirv.AccessChain %grid[%c0, %c0, %column] : !grid, i32, i32, i32 -> !word
    %writes = spirv.SLessThan %column, %c5 : i32
    spirv.BranchConditional %writes, ^write, ^end
  ^write:
    spirv.Store "StorageBuffer" %place, %column : i32
    spirv.Branch ^end
  ^end:
    spirv.Return
  }
  spirv.func @read_only() "None" {
    %c0 = spirv.Constant 0 : i32
    %grid = spirv.mlir.addressof @constant : !grid
    %place = spirv.AccessChain %grid[%c0, %c0, %c0] : !grid, i32, i32, i32 -> !word
    spirv.Store "StorageBuffer" %place, %c0 : i32
    spirv.Return
  }
  spirv.func @misaligned(%grid: !grid) "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %place = spirv.AccessChain %grid[%c0, %c0, %c1] : !grid, i32, i32, i32 -> !word
    spirv.Store "StorageBuffer" %place, %c0 ["Aligned", 8] : i32
    spirv.Return
  }
  spirv.func @wide_shift(%grid: !grid) "None" {
    %c0 = spirv.Constant 0 : i32
    %amount = spirv.Constant 0x100000001 : i64
    %shifted = spirv.ShiftLeftLogical %c0, %amount : i32, i64
    %place = spirv.AccessChain %grid[%c0, %c0, %c0] : !grid, i32, i32, i32 -> !word
    spirv.Store "StorageBuffer" %place, %shifted : i32
    spirv.Return
  }
  spirv.func @unwritten(%grid: !grid) "None" {
    %c0 = spirv.Constant 0 : i32
    %local = spirv.Variable : !spirv.ptr<i32, Function>
    %place = spirv.AccessChain %grid[%c0, %c0, %c0] : !grid, i32, i32, i32 -> !word
    spirv.CopyMemory "StorageBuffer" %place, "Function" %local : i32
    spirv.Return
  }
}
