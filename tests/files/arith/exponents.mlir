// Only a scale's exponent counts, so 3.5 scales by 2 and does not round to 4.
// RUN: run %s --input 0=f32=3.5 --expect ret0=f32=3 --expect ret1=f16=0.75 --expect ret2=f32=2
func.func @main(%scale: f32) -> (f32, f16, f32) {
  %small = arith.constant 1.5 : f4E2M1FN
  %large = arith.constant 1.5 : f32
  %up = arith.scaling_extf %small, %scale : f4E2M1FN, f32 to f32
  %down = arith.scaling_truncf %large, %scale : f32, f32 to f16
  %exponent = arith.truncf %scale : f32 to f8E8M0FNU
  %power = arith.extf %exponent : f8E8M0FNU to f32
  return %up, %down, %power : f32, f16, f32
}
