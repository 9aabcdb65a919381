// For adapters whose f32 quotients and roots are only close.

fn div_f32(a: f32, b: f32) -> f32 {
    return software_div_f32(a, b);
}

fn sqrt_f32(x: f32) -> f32 {
    return software_sqrt_f32(x);
}
