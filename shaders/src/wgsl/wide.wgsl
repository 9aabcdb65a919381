// Ops on f32 that are better done in f64.

fn software_fma_f32(a: f32, b: f32, c: f32) -> f32 {
    return narrow_f32(add_to_odd_f64(opaque_f64(widen_f32(a) * widen_f32(b)), widen_f32(c)));
}

fn positive_pow_f32(x: f32, y: f32) -> f32 {
    return narrow_f32(exp2_f64(mul_f64(widen_f32(y), log2_f64(widen_f32(x)))));
}
