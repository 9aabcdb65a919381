// A result that breaks its op's decoration is undefined.
// SIM-ONLY: these functions run on the host
spirv.module Logical GLSL450 {
  // RUN: run %s -e add --input 0=i32=3 --expect ret0=i32=6
  // RUN: run %s -e add --input 0=i32=1073741824
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @add(%x: i32) -> i32 "None" {
    %result = spirv.IAdd %x, %x {no_signed_wrap} : i32
    spirv.ReturnValue %result : i32
  }
  // RUN: run %s -e subtract --input 0=i32=3 --expect ret0=i32=1
  // RUN: run %s -e subtract --input 0=i32=5
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @subtract(%x: i32) -> i32 "None" {
    %four = spirv.Constant 4 : i32
    %result = spirv.ISub %four, %x {no_unsigned_wrap} : i32
    spirv.ReturnValue %result : i32
  }
  // RUN: run %s -e multiply --input 0=i32=3 --expect ret0=i32=12
  // RUN: run %s -e multiply --input 0=i32=1073741824
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @multiply(%x: i32) -> i32 "None" {
    %four = spirv.Constant 4 : i32
    %result = spirv.IMul %x, %four {no_unsigned_wrap} : i32
    spirv.ReturnValue %result : i32
  }
  // RUN: run %s -e shift --input 0=i32=-3 --expect ret0=i32=-48
  // RUN: run %s -e shift --input 0=i32=134217728
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @shift(%x: i32) -> i32 "None" {
    %four = spirv.Constant 4 : i32
    %result = spirv.ShiftLeftLogical %x, %four {no_signed_wrap} : i32, i32
    spirv.ReturnValue %result : i32
  }
  // RUN: run %s -e negate --input 0=i32=3 --expect ret0=i32=-3
  // RUN: run %s -e negate --input 0=i32=-2147483648
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @negate(%x: i32) -> i32 "None" {
    %result = spirv.SNegate %x {no_signed_wrap} : i32
    spirv.ReturnValue %result : i32
  }
  // RUN: run %s -e magnitude --input 0=i32=-3 --expect ret0=i32=3
  // RUN: run %s -e magnitude --input 0=i32=-2147483648
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @magnitude(%x: i32) -> i32 "None" {
    %result = spirv.GL.SAbs %x {no_signed_wrap} : i32
    spirv.ReturnValue %result : i32
  }
  // RUN: run %s -e no_nan --input 0=f32=inf --expect ret0=f32=inf
  // RUN: run %s -e no_nan --input 0=f32=nan
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @no_nan(%x: f32) -> f32 "None" {
    %result = spirv.FAdd %x, %x {fp_fast_math_mode = #spirv.fastmath_mode<NotNaN|NSZ>} : f32
    spirv.ReturnValue %result : f32
  }
  // RUN: run %s -e no_infinity --input 0=f32=3 --expect ret0=f32=9
  // RUN: run %s -e no_infinity --input 0=f32=1e30
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @no_infinity(%x: f32) -> f32 "None" {
    %result = spirv.FMul %x, %x {fp_fast_math_mode = #spirv.fastmath_mode<NotInf>} : f32
    spirv.ReturnValue %result : f32
  }
  // RUN: run %s -e fast --input 0=f32=3 --expect ret0=f32=1
  // RUN: run %s -e fast --input 0=f32=0
  // EXIT: 1
  // ERR: undefined-behavior
  spirv.func @fast(%x: f32) -> f32 "None" {
    %result = spirv.FDiv %x, %x {fp_fast_math_mode = #spirv.fastmath_mode<Fast>} : f32
    spirv.ReturnValue %result : f32
  }
}
