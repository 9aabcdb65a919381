// Double-word arithmetic. A `vec2` stands for the sum of its parts: `x` is that sum rounded, and `y` the error.

// Knuth's TwoSum, which is exact.
fn two_sum_$REAL(a: $REAL, b: $REAL) -> vec2<$REAL> {
    let sum = opaque_$REAL(a + b);
    let b_part = opaque_$REAL(sum - a);
    return vec2(sum, opaque_$REAL(opaque_$REAL(a - opaque_$REAL(sum - b_part)) + opaque_$REAL(b - b_part)));
}

// The upper half of the significand, rounded so that the rest fits as many bits.
fn upper_half_$REAL(x: $REAL) -> $REAL {
    const DROPPED = ($MANTISSA + 2u) / 2u;
    let half = $RAW(1) << (DROPPED - 1u);
    return from_bits_$REAL(((bitcast<$RAW>(x) + half) >> DROPPED) << DROPPED);
}

// Dekker's product, which is exact unless a part overflows or underflows.
fn two_product_$REAL(a: $REAL, b: $REAL) -> vec2<$REAL> {
    let product = opaque_$REAL(a * b);
    let a_high = upper_half_$REAL(a);
    let b_high = upper_half_$REAL(b);
    let a_low = opaque_$REAL(a - a_high);
    let b_low = opaque_$REAL(b - b_high);
    let high_error = opaque_$REAL(opaque_$REAL(a_high * b_high) - product);
    let crossed = opaque_$REAL(opaque_$REAL(high_error + a_high * b_low) + a_low * b_high);
    return vec2(product, opaque_$REAL(crossed + a_low * b_low));
}

fn add_to_odd_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let sum = two_sum_$REAL(a, b);
    let toward_zero = bitcast<$RAW>(sum.x) - $RAW(is_negative_$REAL(sum.x) != is_negative_$REAL(sum.y));
    return select(sum.x, bitcast<$REAL>(toward_zero | 1), is_finite_nonzero_$REAL(sum.y));
}

fn double_add_$REAL(a: vec2<$REAL>, b: vec2<$REAL>) -> vec2<$REAL> {
    let sum = two_sum_$REAL(a.x, b.x);
    return two_sum_$REAL(sum.x, opaque_$REAL(sum.y + a.y + b.y));
}

fn double_mul_$REAL(a: vec2<$REAL>, b: vec2<$REAL>) -> vec2<$REAL> {
    let product = two_product_$REAL(a.x, b.x);
    return two_sum_$REAL(product.x, opaque_$REAL(product.y + a.x * b.y + a.y * b.x));
}

fn double_div_$REAL(a: $REAL, b: vec2<$REAL>) -> vec2<$REAL> {
    let estimate = opaque_$REAL(quotient_$REAL(a, b.x));
    let product = two_product_$REAL(estimate, b.x);
    let rest = opaque_$REAL(opaque_$REAL(a - product.x) - product.y) - estimate * b.y;
    return two_sum_$REAL(estimate, opaque_$REAL(quotient_$REAL(rest, b.x)));
}

// `a` times 2 to the `exponent`, rounded once. Where the result is subnormal, `a.y` breaks a tie in `a.x`.
fn double_ldexp_$REAL(a: vec2<$REAL>, exponent: i32) -> $REAL {
    let direction = select(-1, 1, is_negative_$REAL(a.x) == is_negative_$REAL(a.y));
    return nudged_ldexp_$REAL(a.x, select(0, direction, is_finite_nonzero_$REAL(a.y)), exponent);
}
