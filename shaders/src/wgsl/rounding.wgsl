// Correctly rounded quotients and roots, for adapters whose own are only close. Each corrects the adapter's estimate
// by its remainder, which is small enough to be right modulo 2^32.

// `digits` times 2 to the `exponent`. `digits` has 26 or 27 bits, the last of which is a sticky bit.
fn rounded_f32(digits: u32, exponent: i32) -> f32 {
    let top = max(31 - i32(countLeadingZeros(digits)) + exponent, -126);
    let dropped = u32(min(top - 23 - exponent, 31));
    let left = (digits + (1u << (dropped - 1u)) - 1u + ((digits >> dropped) & 1u)) >> dropped;
    return from_bits_f32(min((u32(min(top, 128) + 126) << 23u) + left, 0x7F800000u));
}

fn div_f32(a: f32, b: f32) -> f32 {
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

fn sqrt_f32(x: f32) -> f32 {
    let shift = 25u + u32(exponent_f32(x) & 1);
    let square = significand_f32(x) << shift;
    var root = u32(sqrt(f32(significand_f32(x)) * f32(1u << shift)));
    root += u32(i32(floor(f32(i32(square - root * root)) / f32(2u * root))));
    let rest = i32(square - root * root);
    root += u32(rest > i32(2u * root)) - u32(rest < 0);
    let size = rounded_f32(2u * root + u32(square != root * root), (exponent_f32(x) - 25 - i32(shift)) / 2);
    return select(select(x, size, is_finite_nonzero_f32(x)), nan_f32(), less_f32(x, 0.0));
}
