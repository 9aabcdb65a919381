// Microscaling casts, and the classes and bounds of floats.
// RUN: run %s --input 0=f32=20 --input 1=f32=4
// OUT: ret0: f32=16
// OUT: ret1: f32=4
// OUT: ret2: 4xi1=true false false false
// OUT: ret3: 4xi1=false false false true
func.func @main(%x: f32, %scale: f32) -> (f32, f32, vector<4xi1>, vector<4xi1>) {
  %small = arith.scaling_truncf %x, %scale : f32, f32 to f4E2M1FN
  %back = arith.scaling_extf %small, %scale : f4E2M1FN, f32 to f32
  %zero = arith.constant 0.0 : f32
  %clamped = math.clampf %x to [%zero, %scale] : f32
  %odd = arith.constant dense<[0x0400, 0x03FF, 0.0, 0xFC00]> : vector<4xf16>
  %normal = math.isnormal %odd : vector<4xf16>
  %infinite = math.isinf %odd : vector<4xf16>
  return %back, %clamped, %normal, %infinite : f32, f32, vector<4xi1>, vector<4xi1>
}
