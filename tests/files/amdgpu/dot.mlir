// RUN: run %s --target gfx1201
// OUT: -8 248 2147483647 -8 -8.5
gpu.func @dots() kernel {
  %a = arith.constant dense<[1, -1, 2, 3]> : vector<4xi8>
  %b = arith.constant dense<[4, 1, 0, -4]> : vector<4xi8>
  %one = arith.constant 1 : i32
  %large = arith.constant 2147483640 : i32
  %signed = amdgpu.dot %a * %b + %one : vector<4xi8>, vector<4xi8>, i32
  %mixed = amdgpu.dot %a * %b + %one unsignedA : vector<4xi8>, vector<4xi8>, i32
  %clamped = amdgpu.dot %a * %a + %large clamp : vector<4xi8>, vector<4xi8>, i32
  %x = llvm.bitcast %a : vector<4xi8> to i32
  %y = llvm.bitcast %b : vector<4xi8> to i32
  %packed = rocdl.sdot4 %x, %y, %one : (i32, i32, i32) -> i32
  %u = arith.constant dense<[1.5, -3.0]> : vector<2xf16>
  %v = arith.constant dense<[2.0, 4.0]> : vector<2xf16>
  %half = arith.constant 0.5 : f32
  %floats = rocdl.fdot2 %u, %v, %half : (vector<2xf16>, vector<2xf16>, f32) -> f32
  gpu.printf "%d %d %d %d %g\n", %signed, %mixed, %clamped, %packed, %floats : i32, i32, i32, i32, f32
  gpu.return
}
