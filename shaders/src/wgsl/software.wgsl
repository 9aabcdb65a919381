// Correctly rounded arithmetic, subnormals included, that needs only the adapter's add and multiply of normal numbers.

// `digits` times 2 to the `exponent`. `digits` has 26 or 27 bits, the last of which is a sticky bit.
fn rounded_f32(digits: u32, exponent: i32) -> f32 {
    let top = max(31 - i32(countLeadingZeros(digits)) + exponent, -126);
    let dropped = u32(min(top - 23 - exponent, 31));
    let left = (digits + (1u << (dropped - 1u)) - 1u + ((digits >> dropped) & 1u)) >> dropped;
    return from_bits_f32(min((u32(min(top, 128) + 126) << 23u) + left, 0x7F800000u));
}

// Corrects the adapter's estimate by its remainder, which is small enough to be right modulo 2^32.
fn software_div_f32(a: f32, b: f32) -> f32 {
    let special = opaque_f32(normalised_f32(a) / normalised_f32(b));
    let x = significand_f32(a);
    let y = significand_f32(b);
    var quotient = u32(f32(x) / f32(y) * 33554432.0);
    quotient += u32(i32(floor(f32(i32((x << 25u) - quotient * y)) / f32(y))));
    let rest = i32((x << 25u) - quotient * y);
    quotient += u32(rest >= i32(y)) - u32(rest < 0);
    let size = rounded_f32(2u * quotient + u32((x << 25u) != quotient * y), exponent_f32(a) - exponent_f32(b) - 26);
    return select(special, copy_sign_f32(size, special), is_finite_nonzero_f32(a) & is_finite_nonzero_f32(b));
}

// Corrects an estimate as `software_div_f32` does.
fn software_sqrt_f32(x: f32) -> f32 {
    let shift = 25u + u32(exponent_f32(x) & 1);
    let square = significand_f32(x) << shift;
    var root = u32(sqrt(f32(significand_f32(x)) * f32(1u << shift)));
    root += u32(i32(floor(f32(i32(square - root * root)) / f32(2u * root))));
    let rest = i32(square - root * root);
    root += u32(rest > i32(2u * root)) - u32(rest < 0);
    let size = rounded_f32(2u * root + u32(square != root * root), (exponent_f32(x) - 25 - i32(shift)) / 2);
    return select(select(x, size, is_finite_nonzero_f32(x)), nan_f32(), less_f32(x, 0.0));
}

// `digits` times 2 to the `exponent`. `digits` has 55 or 56 bits, the last of which is a sticky bit.
fn rounded_f64(digits: u64, exponent: i32) -> f64 {
    let top = max(63 - i32(leading_zeros_u64(digits)) + exponent, -1022);
    let dropped = u32(min(top - 52 - exponent, 63));
    let left = (digits + (1lu << (dropped - 1u)) - 1lu + ((digits >> dropped) & 1lu)) >> dropped;
    return from_bits_f64(min((u64(min(top, 1024) + 1022) << 52u) + left, 0x7FF0000000000000lu));
}

// Long division of the significands, nine bits at a time.
fn software_div_f64(a: f64, b: f64) -> f64 {
    let special = opaque_f64(normalised_f64(a) / normalised_f64(b));
    let divisor = significand_f64(b);
    var rest = significand_f64(a);
    var quotient = u64(zero);
    for (var step = zero; step < 6u; step += 1u) {
        rest <<= 9u;
        quotient = (quotient << 9u) + rest / divisor;
        rest %= divisor;
    }
    let size = rounded_f64(2lu * quotient + u64(rest != 0lu), exponent_f64(a) - exponent_f64(b) - 55);
    return select(special, copy_sign_f64(size, special), is_finite_nonzero_f64(a) & is_finite_nonzero_f64(b));
}

// Digit recurrence: each step takes two bits of the radicand, and gives one bit of the root.
fn software_sqrt_f64(x: f64) -> f64 {
    var radicand = significand_f64(x) << (10u + u32(exponent_f64(x) & 1));
    var rest = u64(zero);
    var root = u64(zero);
    for (var step = zero; step < 54u; step += 1u) {
        rest = (rest << 2u) | (radicand >> 62u);
        radicand <<= 2u;
        let trial = (root << 2u) | 1lu;
        root = (root << 1u) | u64(rest >= trial);
        rest -= select(0lu, trial, rest >= trial);
    }
    let size = rounded_f64(2lu * root + u64(rest != 0lu), (exponent_f64(x) >> 1u) - 54);
    return select(select(x, size, is_finite_nonzero_f64(x)), nan_f64(), less_f64(x, 0.0));
}

fn software_mul_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let product = two_product_$REAL(normalised_$REAL(a), normalised_$REAL(b));
    return double_ldexp_$REAL(product, exponent_$REAL(a) + exponent_$REAL(b));
}

// Boldo and Melquiond's fma: the small parts of the exact product and sum are added with rounding to odd. The factors
// are normalised first, so that no part overflows or underflows.
fn software_fma_$REAL(a: $REAL, b: $REAL, c: $REAL) -> $REAL {
    // This many binades away, the smaller term only acts as a sticky bit.
    const FAR = 2 * $MANTISSA + 8;
    let exponent = exponent_$REAL(a) + exponent_$REAL(b);
    let above = exponent_$REAL(c) - exponent;
    let product = two_product_$REAL(normalised_$REAL(a), normalised_$REAL(b));
    let sum = two_sum_$REAL(product.x, ldexp_$REAL(normalised_$REAL(c), clamp(above, -FAR, FAR)));
    let rest = add_to_odd_$REAL(sum.y, product.y);
    let total = select(vec2(sum.x, $REAL(zero)), two_sum_$REAL(sum.x, rest),
        is_finite_$REAL(sum.x) & is_finite_nonzero_$REAL(rest));
    let has_zero_factor = (magnitude_$REAL(a) == 0) | (magnitude_$REAL(b) == 0);
    let is_negligible = is_finite_nonzero_$REAL(c) & is_finite_$REAL(sum.x) & ((above > FAR) | has_zero_factor);
    return select(double_ldexp_$REAL(total, exponent), c, is_negligible);
}
