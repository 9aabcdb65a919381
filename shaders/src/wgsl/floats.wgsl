// IEEE arithmetic. Shader compilers fuse, reorder and assume that there is no NaN, so results pass through integer
// ops that they cannot fold, and comparisons work on bits.

fn from_bits_$REAL(bits: $RAW) -> $REAL {
    return bitcast<$REAL>(bits + $RAW(zero));
}

// An optimisation barrier: `x` is rounded here, and is not fused or reassociated with its uses.
fn opaque_$REAL(x: $REAL) -> $REAL {
    return from_bits_$REAL(bitcast<$RAW>(x));
}

fn infinity_$REAL() -> $REAL {
    return from_bits_$REAL($INFINITY);
}

fn negative_zero() -> f32 {
    return from_bits_f32(0x80000000u);
}

fn nan_$REAL() -> $REAL {
    return from_bits_$REAL($NAN);
}

fn magnitude_$REAL(x: $REAL) -> $RAW {
    return bitcast<$RAW>(x) & ~$SIGN;
}

fn is_nan_$REAL(x: $REAL) -> bool {
    return magnitude_$REAL(x) > $INFINITY;
}

fn is_finite_$REAL(x: $REAL) -> bool {
    return magnitude_$REAL(x) < $INFINITY;
}

fn is_finite_nonzero_$REAL(x: $REAL) -> bool {
    return magnitude_$REAL(x) - 1 < $INFINITY - 1;
}

fn is_negative_$REAL(x: $REAL) -> bool {
    return bitcast<$RAW>(x) >= $SIGN;
}

fn neg_$REAL(x: $REAL) -> $REAL {
    return from_bits_$REAL(bitcast<$RAW>(x) ^ $SIGN);
}

fn abs_$REAL(x: $REAL) -> $REAL {
    return bitcast<$REAL>(magnitude_$REAL(x));
}

fn copy_sign_$REAL(x: $REAL, signed: $REAL) -> $REAL {
    return bitcast<$REAL>(magnitude_$REAL(x) | (bitcast<$RAW>(signed) & $SIGN));
}

// An unsigned integer that sorts as `x` does, with -0 just below +0.
fn order_key_$REAL(x: $REAL) -> $RAW {
    return select(bitcast<$RAW>(x) | $SIGN, ~bitcast<$RAW>(x), is_negative_$REAL(x));
}

fn are_ordered_$REAL(a: $REAL, b: $REAL) -> bool {
    return max(magnitude_$REAL(a), magnitude_$REAL(b)) <= $INFINITY;
}

fn are_zeros_$REAL(a: $REAL, b: $REAL) -> bool {
    return (magnitude_$REAL(a) | magnitude_$REAL(b)) == 0;
}

fn equal_$REAL(a: $REAL, b: $REAL) -> bool {
    return are_ordered_$REAL(a, b) & ((bitcast<$RAW>(a) == bitcast<$RAW>(b)) | are_zeros_$REAL(a, b));
}

fn less_$REAL(a: $REAL, b: $REAL) -> bool {
    return are_ordered_$REAL(a, b) & (order_key_$REAL(a) < order_key_$REAL(b)) & !are_zeros_$REAL(a, b);
}

fn less_or_equal_$REAL(a: $REAL, b: $REAL) -> bool {
    return are_ordered_$REAL(a, b) & ((order_key_$REAL(a) <= order_key_$REAL(b)) | are_zeros_$REAL(a, b));
}

fn min_num_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return select(a, b, is_nan_$REAL(a) | (!is_nan_$REAL(b) & (order_key_$REAL(b) < order_key_$REAL(a))));
}

fn max_num_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return select(a, b, is_nan_$REAL(a) | (!is_nan_$REAL(b) & (order_key_$REAL(a) < order_key_$REAL(b))));
}

fn minimum_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return select(nan_$REAL(), select(a, b, order_key_$REAL(b) < order_key_$REAL(a)), are_ordered_$REAL(a, b));
}

fn maximum_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return select(nan_$REAL(), select(a, b, order_key_$REAL(a) < order_key_$REAL(b)), are_ordered_$REAL(a, b));
}

fn add_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return opaque_$REAL(a + b);
}

fn sub_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return add_$REAL(a, neg_$REAL(b));
}

fn mul_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return opaque_$REAL(a * b);
}

fn fma_$REAL(a: $REAL, b: $REAL, c: $REAL) -> $REAL {
    return opaque_$REAL(fma(a, b, c));
}

// Whether an operand of an fma is subnormal, or its `result` is subnormal or zero.
fn fma_may_flush_$REAL(a: $REAL, b: $REAL, c: $REAL, result: $REAL) -> bool {
    let least_factor = min(magnitude_$REAL(a) - 1, magnitude_$REAL(b) - 1);
    return min(least_factor, min(magnitude_$REAL(c) - 1, magnitude_$REAL(result))) < $UNIT;
}

fn div_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return opaque_$REAL(a / opaque_$REAL(b));
}

fn sqrt_$REAL(x: $REAL) -> $REAL {
    return opaque_$REAL(sqrt(x));
}

// A quotient and a root of normal numbers, within a few ULPs.
fn quotient_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return a / b;
}

fn root_$REAL(x: $REAL) -> $REAL {
    return sqrt(x);
}

fn rsqrt_$REAL(x: $REAL) -> $REAL {
    return div_$REAL(opaque_$REAL(1.0), sqrt_$REAL(x));
}

// Whether the ULP of `x` is 1 or more, so that it is an integer already.
fn lacks_fraction_bits_$REAL(x: $REAL) -> bool {
    return (magnitude_$REAL(x) >> $MANTISSA) >= $BIAS + $MANTISSA;
}

// WGSL's own `round` and `trunc` are not used, as some drivers get them wrong for f64.
fn round_even_$REAL(x: $REAL) -> $REAL {
    let whole = opaque_$REAL(abs_$REAL(x) + power_of_two_$REAL($MANTISSA)) - power_of_two_$REAL($MANTISSA);
    return select(copy_sign_$REAL(whole, x), x, lacks_fraction_bits_$REAL(x));
}

// The integer nearest to `x`, for |x| < 2^($MANTISSA - 1).
fn nearest_$REAL(x: $REAL) -> $REAL {
    return opaque_$REAL(opaque_$REAL(x + 1.5 * power_of_two_$REAL($MANTISSA)) - 1.5 * power_of_two_$REAL($MANTISSA));
}

fn trunc_$REAL(x: $REAL) -> $REAL {
    let near = round_even_$REAL(x);
    return select(near, copy_sign_$REAL(abs_$REAL(near) - 1.0, x), magnitude_$REAL(x) < magnitude_$REAL(near));
}

fn floor_$REAL(x: $REAL) -> $REAL {
    let whole = trunc_$REAL(x);
    return select(whole, whole - 1.0, less_$REAL(x, whole));
}

fn ceil_$REAL(x: $REAL) -> $REAL {
    return neg_$REAL(floor_$REAL(neg_$REAL(x)));
}

fn round_$REAL(x: $REAL) -> $REAL {
    let whole = trunc_$REAL(x);
    return select(whole, whole + copy_sign_$REAL(1.0, x), less_or_equal_$REAL(0.5, abs_$REAL(x - whole)));
}

// The left shift that brings a subnormal's leading one to the implicit bit. It is 0 for a normal number.
fn normalising_shift_$REAL(x: $REAL) -> u32 {
    let spare = $BITS - 1u - $MANTISSA;
    return max(u32(leading_zeros_$RAW(magnitude_$REAL(x))), spare) - spare;
}

// The normalised significand of a finite nonzero number, as an integer that includes the implicit bit.
fn significand_$REAL(x: $REAL) -> $RAW {
    return ((magnitude_$REAL(x) << normalising_shift_$REAL(x)) & ($UNIT - 1)) | $UNIT;
}

// floor(log2 |x|), for a finite nonzero number.
fn exponent_$REAL(x: $REAL) -> i32 {
    return max(i32(magnitude_$REAL(x) >> $MANTISSA), 1) - i32(normalising_shift_$REAL(x)) - $BIAS;
}

// The magnitude of a finite nonzero number, scaled by a power of two into [1, 2).
fn fraction_$REAL(x: $REAL) -> $REAL {
    return bitcast<$REAL>(significand_$REAL(x) + ($BIAS - 1) * $UNIT);
}

// `x` with its magnitude scaled into [1, 2). Zeros, infinities and NaNs stay as they are.
fn normalised_$REAL(x: $REAL) -> $REAL {
    return opaque_$REAL(select(x, copy_sign_$REAL(fraction_$REAL(x), x), is_finite_nonzero_$REAL(x)));
}

// x * 2^exponent for any operands, in integer arithmetic so that subnormals are not flushed.
fn ldexp_$REAL(x: $REAL, exponent: i32) -> $REAL {
    return nudged_ldexp_$REAL(x, 0, exponent);
}

// `ldexp` of a number whose magnitude is a little more than that of `x` if `nudge` is 1, and a little less if it is -1.
fn nudged_ldexp_$REAL(x: $REAL, nudge: i32, exponent: i32) -> $REAL {
    let biased = min(exponent_$REAL(x) + exponent + $BIAS, 2 * $BIAS + 1);
    let dropped = u32(clamp(1 - biased, 0, $MANTISSA + 2)) + 2u;
    let digits = (significand_$REAL(x) << 2u) + $RAW(nudge + 1) - 1;
    let rounded = (digits + ($RAW(1) << (dropped - 1u)) - 1 + ((digits >> dropped) & 1)) >> dropped;
    let size = min($RAW(max(biased - 1, 0)) * $UNIT + rounded, $INFINITY);
    return opaque_$REAL(select(x, copy_sign_$REAL(bitcast<$REAL>(size), x), is_finite_nonzero_$REAL(x)));
}

fn power_of_two_$REAL(exponent: i32) -> $REAL {
    return bitcast<$REAL>($RAW(exponent + $BIAS) << $MANTISSA);
}

// `x` times 2 to the `exponent`, in two steps so that neither factor overflows.
fn scale_$REAL(x: $REAL, exponent: i32) -> $REAL {
    let part = exponent >> 1u;
    return mul_$REAL(opaque_$REAL(x * power_of_two_$REAL(part)), power_of_two_$REAL(exponent - part));
}

// Long division of the significands, which is exact.
fn rem_$REAL(a: $REAL, b: $REAL) -> $REAL {
    if !is_finite_$REAL(a) | is_nan_$REAL(b) | (magnitude_$REAL(b) == 0) {
        return nan_$REAL();
    }
    if magnitude_$REAL(a) < magnitude_$REAL(b) {
        return a;
    }
    let divisor = significand_$REAL(b);
    var rest = significand_$REAL(a) % divisor;
    for (var places = exponent_$REAL(a) - exponent_$REAL(b); places > 0; places -= 8) {
        rest = (rest << u32(min(places, 8))) % divisor;
    }
    return copy_sign_$REAL(scale_$REAL($REAL(rest), exponent_$REAL(b) - $MANTISSA), a);
}
