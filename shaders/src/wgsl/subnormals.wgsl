// For adapters that flush f32 subnormals to zero: where that may have mattered, the op is done again in f64.

fn add_f32(a: f32, b: f32) -> f32 {
    let sum = opaque_f32(a + b);
    if magnitude_f32(sum) < (32u << 23u) {
        return narrow_f32(widen_f32(a) + widen_f32(b));
    }
    return sum;
}

fn mul_f32(a: f32, b: f32) -> f32 {
    let product = opaque_f32(a * b);
    if !is_finite_nonzero_f32(product) {
        return narrow_f32(widen_f32(a) * widen_f32(b));
    }
    return product;
}

fn fma_f32(a: f32, b: f32, c: f32) -> f32 {
    let sum = opaque_f32(fma(a, b, c));
    if fma_may_flush_f32(a, b, c, sum) {
        return software_fma_f32(a, b, c);
    }
    return sum;
}

fn div_f32(a: f32, b: f32) -> f32 {
    let quotient = opaque_f32(a / opaque_f32(b));
    if !is_finite_nonzero_f32(quotient) {
        return narrow_f32(opaque_f64(quotient_f64(widen_f32(a), opaque_f64(widen_f32(b)))));
    }
    return quotient;
}

fn sqrt_f32(x: f32) -> f32 {
    if magnitude_f32(x) - 1u < 0x7FFFFFu {
        return narrow_f32(root_f64(widen_f32(x)));
    }
    return opaque_f32(sqrt(x));
}
