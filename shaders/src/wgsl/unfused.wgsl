// For adapters whose fma rounds twice.

fn fma_f32(a: f32, b: f32, c: f32) -> f32 {
    return wide_fma_f32(a, b, c);
}

// The upper 26 digits, rounded so that the rest fit 26 too.
fn upper_half_f64(x: f64) -> f64 {
    return from_bits_f64((bitcast<u64>(x) + 0x4000000lu) & ~0x7FFFFFFlu);
}

// The exact product as two numbers, and then their sum with `c`, whose small parts are rounded to odd.
fn fma_f64(a: f64, b: f64, c: f64) -> f64 {
    let product = mul_f64(a, b);
    let a_high = upper_half_f64(a);
    let b_high = upper_half_f64(b);
    let a_low = sub_f64(a, a_high);
    let b_low = sub_f64(b, b_high);
    let crossed = add_f64(add_f64(sub_f64(mul_f64(a_high, b_high), product), a_high * b_low), a_low * b_high);
    let sum = add_f64(product, c);
    let rest = add_to_odd_f64(lost_f64(product, c, sum), add_f64(crossed, a_low * b_low));
    // An infinite `c` stands even against a product that overflows.
    let plain = select(sum, c, is_finite_f64(a) & is_finite_f64(b) & !is_finite_f64(c));
    return select(plain, add_f64(sum, rest), is_ordinary_f64(rest));
}
