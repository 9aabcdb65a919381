// FP16_OVFL makes a conversion to an 8-bit float saturate, but an infinity still gives NaN.
// RUN: run %s --target gfx942 -e saturating --input 0=f32=1000 --input 1=f32=-inf
// OUT: packed 0x807f
// RUN: run %s --target gfx942 -e pair_as_integer
// OUT: 3 -2
// RUN: run %s --target gfx942 -e rounding_mode
// EXIT: 3
// ERR: other than to set FP16_OVFL
// SIM-ONLY: a shader need not keep infinities
llvm.func @saturating(%x: f32, %y: f32) attributes {rocdl.kernel} {
  %bit = llvm.mlir.constant(1473 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.call_intrinsic "llvm.amdgcn.s.setreg"(%bit, %one) : (i32, i32) -> ()
  %packed = rocdl.cvt.pk.fp8.f32 %x, %y -> %zero[false] : i32
  gpu.printf "packed %#x\n", %packed : i32
  llvm.return
}

llvm.func @pair_as_integer() attributes {rocdl.kernel} {
  %packed = llvm.mlir.constant(0xc84c : i32) : i32
  %bits = rocdl.cvt.pk.f32.fp8 %packed[false] : i64
  %pair = llvm.bitcast %bits : i64 to vector<2xf32>
  %each:2 = vector.to_elements %pair : vector<2xf32>
  gpu.printf "%g %g\n", %each#0, %each#1 : f32, f32
  llvm.return
}

llvm.func @rounding_mode() attributes {rocdl.kernel} {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.call_intrinsic "llvm.amdgcn.s.setreg"(%one, %one) : (i32, i32) -> ()
  llvm.return
}
