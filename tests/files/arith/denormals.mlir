// 2⁻¹³⁰ is denormal, and 2¹⁰⁰ times it is 2⁻³⁰.
// RUN: run %s -e kept --input 0=f32=7.34684e-40 --input 1=f32=1.2676506e30
// OUT: 9.313226e-10
llvm.func @kept(%x: f32, %y: f32) -> f32 {
  %z = llvm.fmul %x, %y : f32
  llvm.return %z : f32
}

// The sign of a flushed input stays, and a negation is no arithmetic.
// RUN: run %s -e inputs --input 0=f32=-1e-40 --input 1=f32=1e30 --expect ret0=i32=-2147483648 --expect ret1=f32=1e-40 --expect ret2=i1=1
func.func @inputs(%x: f32, %y: f32) -> (i32, f32, i1) attributes {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<"preserve-sign">} {
  %zero = arith.constant 0.0 : f32
  %z = arith.mulf %x, %y : f32
  %bits = arith.bitcast %z : f32 to i32
  %negated = arith.negf %x : f32
  %is_zero = arith.cmpf oeq, %x, %zero : f32
  return %bits, %negated, %is_zero : i32, f32, i1
}

// The output's mode comes first.
// RUN: run %s -e outputs --input 0=f32=-1e-20 --input 1=f32=1e-20 --expect ret0=i32=0
// RUN: run %s -e outputs --input 0=f32=7.34684e-40 --input 1=f32=1.2676506e30 --expect ret0=i32=813694976
llvm.func @outputs(%x: f32, %y: f32) -> i32 attributes {passthrough = [["denormal-fp-math", "positive-zero,ieee"]]} {
  %z = llvm.fmul %x, %y : f32
  %bits = llvm.bitcast %z : f32 to i32
  llvm.return %bits : i32
}

// The mode of `f32` leaves `f16` alone.
// RUN: run %s -e by_type --input 0=f32=1e-40 --input 1=f16=1e-6 --expect ret0=i32=0 --expect ret1=i16=34
llvm.func @by_type(%x: f32, %h: f16) -> !llvm.struct<(i32, i16)> attributes {denormal_fpenv = #llvm.denormal_fpenv<default_output_mode = ieee, default_input_mode = ieee, float_output_mode = preservesign, float_input_mode = preservesign>} {
  %root = llvm.intr.sqrt(%x) : (f32) -> f32
  %twice = llvm.fadd %h, %h : f16
  %a = llvm.bitcast %root : f32 to i32
  %b = llvm.bitcast %twice : f16 to i16
  %none = llvm.mlir.poison : !llvm.struct<(i32, i16)>
  %first = llvm.insertvalue %a, %none[0] : !llvm.struct<(i32, i16)>
  %both = llvm.insertvalue %b, %first[1] : !llvm.struct<(i32, i16)>
  llvm.return %both : !llvm.struct<(i32, i16)>
}

// RUN: run %s -e by_target --input 0=1xf32=1e-40 --expect 0=1xf32=0
gpu.module @kernels [#nvvm.target<flags = {ftz}>] {
  gpu.func @by_target(%m: memref<1xf32>) kernel {
    %c0 = arith.constant 0 : index
    %large = arith.constant 1.0e38 : f32
    %x = memref.load %m[%c0] : memref<1xf32>
    %y = arith.mulf %x, %large : f32
    memref.store %y, %m[%c0] : memref<1xf32>
    gpu.return
  }
}

// RUN: run %s -e unknown
// EXIT: 3
// ERR: the denormal mode `sometimes`
llvm.func @unknown() attributes {denormal_fp_math = "sometimes"} {
  llvm.return
}

// An FNUZ format has no negative zero.
// RUN: run %s -e unsigned_zero --input 0=f8E4M3FNUZ=-0.001 --expect ret0=f8E4M3FNUZ=0
// RUN: run %s -e unsigned_zero --input 0=f8E4M3FNUZ=nan --expect ret0=f8E4M3FNUZ=nan
func.func @unsigned_zero(%x: f8E4M3FNUZ) -> f8E4M3FNUZ {
  %y = arith.flush_denormals %x : f8E4M3FNUZ
  return %y : f8E4M3FNUZ
}
