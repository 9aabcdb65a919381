// Ops on f32 that are better done in f64.

// The rounding error of `sum`, which is `a + b`, by Knuth's TwoSum.
fn sum_error_f64(a: f64, b: f64, sum: f64) -> f64 {
    let b_part = opaque_f64(sum - a);
    return opaque_f64(opaque_f64(a - opaque_f64(sum - b_part)) + opaque_f64(b - b_part));
}

fn add_to_odd_f64(a: f64, b: f64) -> f64 {
    let sum = opaque_f64(a + b);
    let error = sum_error_f64(a, b, sum);
    let toward_zero = bitcast<u64>(sum) - u64(is_negative_f64(sum) != is_negative_f64(error));
    return select(sum, bitcast<f64>(toward_zero | 1), is_finite_nonzero_f64(error));
}

fn wide_fma_f32(a: f32, b: f32, c: f32) -> f32 {
    return narrow_f32(add_to_odd_f64(opaque_f64(widen_f32(a) * widen_f32(b)), widen_f32(c)));
}

fn pow_f32(x: f32, y: f32) -> f32 {
    return narrow_f32(pow_f64(widen_f32(x), widen_f32(y)));
}
