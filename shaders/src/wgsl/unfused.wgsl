// For adapters whose fma rounds twice.

fn fma_f32(a: f32, b: f32, c: f32) -> f32 {
    return wide_fma_f32(a, b, c);
}

// The upper 26 bits of the significand, rounded so that the rest fits 26 too.
fn upper_half_f64(x: f64) -> f64 {
    return from_bits_f64((bitcast<u64>(x) + 0x4000000lu) & ~0x7FFFFFFlu);
}

// fma for `a` and `b` in [1, 2) in magnitude. Dekker's product gives `a * b` exactly as two numbers, and the small
// parts of their sum with `c` are rounded to odd.
fn unit_fma_f64(a: f64, b: f64, c: f64) -> f64 {
    let product = opaque_f64(a * b);
    let a_high = upper_half_f64(a);
    let b_high = upper_half_f64(b);
    let a_low = opaque_f64(a - a_high);
    let b_low = opaque_f64(b - b_high);
    let high_error = opaque_f64(opaque_f64(a_high * b_high) - product);
    let crossed = opaque_f64(opaque_f64(high_error + a_high * b_low) + a_low * b_high);
    let sum = opaque_f64(product + c);
    let rest = add_to_odd_f64(sum_error_f64(product, c, sum), opaque_f64(crossed + a_low * b_low));
    return select(sum, opaque_f64(sum + rest), is_finite_nonzero_f64(rest));
}

// Normalises the factors first, so that no part overflows or underflows. A subnormal result is rounded twice.
fn fma_f64(a: f64, b: f64, c: f64) -> f64 {
    let exponent = exponent_f64(a) + exponent_f64(b);
    let above = exponent_f64(c) - exponent;
    let sum = unit_fma_f64(normalised_f64(a), normalised_f64(b), ldexp_f64(normalised_f64(c), clamp(above, -200, 200)));
    let is_negligible = is_finite_nonzero_f64(c) & ((above > 200) | (magnitude_f64(a) == 0) | (magnitude_f64(b) == 0));
    return select(ldexp_f64(sum, exponent), c, is_negligible & is_finite_f64(sum));
}
