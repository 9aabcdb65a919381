// The math functions of AMD's and NVIDIA's device libraries.
// RUN: run %s --block 1 --input 0=6xf32 --expect "0=6xf32=8 0.5 -27 4 1 3"
llvm.func @__ocml_exp2_f32(f32) -> f32
llvm.func @__nv_rsqrtf(f32) -> f32
llvm.func @__ocml_pown_f64(f64, i32) -> f64
llvm.func @__nv_fmaxf(f32, f32) -> f32
llvm.func @__nv_isnanf(f32) -> i32
llvm.func @__nv_fast_log2f(f32) -> f32
llvm.func @functions(%out: !llvm.ptr) attributes {gpu.kernel} {
  %three = llvm.mlir.constant(3.0 : f32) : f32
  %four = llvm.mlir.constant(4.0 : f32) : f32
  %nan = llvm.mlir.constant(0x7FC00000 : f32) : f32
  %base = llvm.mlir.constant(-3.0 : f64) : f64
  %cube = llvm.mlir.constant(3 : i32) : i32
  %0 = llvm.call @__ocml_exp2_f32(%three) : (f32) -> f32
  %1 = llvm.call fastcc @__nv_rsqrtf(%four) : (f32 {llvm.noundef}) -> (f32 {llvm.noundef})
  %wide = llvm.call @__ocml_pown_f64(%base, %cube) : (f64, i32) -> f64
  %2 = llvm.fptrunc %wide : f64 to f32
  %3 = llvm.call @__nv_fmaxf(%nan, %four) {fastmathFlags = #llvm.fastmath<contract>} : (f32, f32) -> f32
  %flag = llvm.call @__nv_isnanf(%nan) : (f32) -> i32
  %4 = llvm.sitofp %flag : i32 to f32
  %5 = llvm.call @__nv_fast_log2f(%0) : (f32) -> f32
  %all = vector.from_elements %0, %1, %2, %3, %4, %5 : vector<6xf32>
  llvm.store %all, %out {alignment = 4 : i64} : vector<6xf32>, !llvm.ptr
  llvm.return
}
