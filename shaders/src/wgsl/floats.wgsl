// IEEE arithmetic. Shader compilers fuse, reorder and assume that there is no NaN, so results pass through integers
// that they cannot fold, and tests read bits.

fn from_bits_$REAL(bits: $RAW) -> $REAL {
    return bitcast<$REAL>(bits + $RAW(zero));
}

// Pins a result as it was rounded.
fn kept_$REAL(x: $REAL) -> $REAL {
    return from_bits_$REAL(bitcast<$RAW>(x));
}

fn infinity_$REAL() -> $REAL {
    return from_bits_$REAL($INFINITY);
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

// Finite, and not zero.
fn is_ordinary_$REAL(x: $REAL) -> bool {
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

// Integers in the order of the numbers, with -0 just below +0.
fn rank_$REAL(x: $REAL) -> $RAW {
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
    return are_ordered_$REAL(a, b) & (rank_$REAL(a) < rank_$REAL(b)) & !are_zeros_$REAL(a, b);
}

fn less_or_equal_$REAL(a: $REAL, b: $REAL) -> bool {
    return are_ordered_$REAL(a, b) & ((rank_$REAL(a) <= rank_$REAL(b)) | are_zeros_$REAL(a, b));
}

fn min_num_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return select(a, b, is_nan_$REAL(a) | (!is_nan_$REAL(b) & (rank_$REAL(b) < rank_$REAL(a))));
}

fn max_num_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return select(a, b, is_nan_$REAL(a) | (!is_nan_$REAL(b) & (rank_$REAL(a) < rank_$REAL(b))));
}

fn minimum_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return select(nan_$REAL(), select(a, b, rank_$REAL(b) < rank_$REAL(a)), are_ordered_$REAL(a, b));
}

fn maximum_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return select(nan_$REAL(), select(a, b, rank_$REAL(a) < rank_$REAL(b)), are_ordered_$REAL(a, b));
}

fn add_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return kept_$REAL(a + b);
}

fn sub_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return add_$REAL(a, neg_$REAL(b));
}

fn mul_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return kept_$REAL(a * b);
}

fn fma_$REAL(a: $REAL, b: $REAL, c: $REAL) -> $REAL {
    return kept_$REAL(fma(a, b, c));
}

fn div_$REAL(a: $REAL, b: $REAL) -> $REAL {
    return kept_$REAL(a / kept_$REAL(b));
}

fn sqrt_$REAL(x: $REAL) -> $REAL {
    return kept_$REAL(sqrt(x));
}

fn rsqrt_$REAL(x: $REAL) -> $REAL {
    return div_$REAL(kept_$REAL(1.0), sqrt_$REAL(x));
}

// Whether every number as large as this is whole.
fn is_huge_$REAL(x: $REAL) -> bool {
    return (magnitude_$REAL(x) >> $MANTISSA) >= $BIAS + $MANTISSA;
}

// WGSL's own `round` and `trunc` are not used, as some drivers get them wrong for f64.
fn round_even_$REAL(x: $REAL) -> $REAL {
    let whole = kept_$REAL(abs_$REAL(x) + power_of_two_$REAL($MANTISSA)) - power_of_two_$REAL($MANTISSA);
    return select(copy_sign_$REAL(whole, x), x, is_huge_$REAL(x));
}

// The whole number nearest to one that is far from huge.
fn nearest_$REAL(x: $REAL) -> $REAL {
    return kept_$REAL(kept_$REAL(x + 1.5 * power_of_two_$REAL($MANTISSA)) - 1.5 * power_of_two_$REAL($MANTISSA));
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

// How far a subnormal's leading one lies below the place of a normal number's.
fn shortfall_$REAL(x: $REAL) -> u32 {
    let spare = $BITS - 1u - $MANTISSA;
    return max(u32(leading_zeros_$RAW(magnitude_$REAL(x))), spare) - spare;
}

// An ordinary number's digits, as an integer whose leading one is just above the mantissa.
fn significand_$REAL(x: $REAL) -> $RAW {
    return ((magnitude_$REAL(x) << shortfall_$REAL(x)) & ($UNIT - 1)) | $UNIT;
}

// The power of two at or below an ordinary number.
fn exponent_$REAL(x: $REAL) -> i32 {
    return max(i32(magnitude_$REAL(x) >> $MANTISSA), 1) - i32(shortfall_$REAL(x)) - $BIAS;
}

// An ordinary number, scaled into [1, 2).
fn fraction_$REAL(x: $REAL) -> $REAL {
    return bitcast<$REAL>(significand_$REAL(x) + ($BIAS - 1) * $UNIT);
}

// Any number, with an ordinary one's size scaled into [1, 2).
fn near_one_$REAL(x: $REAL) -> $REAL {
    return kept_$REAL(select(x, copy_sign_$REAL(fraction_$REAL(x), x), is_ordinary_$REAL(x)));
}

// Any number times 2 to any `exponent`, worked out on its bits.
fn placed_$REAL(x: $REAL, exponent: i32) -> $REAL {
    let biased = min(exponent_$REAL(x) + exponent + $BIAS, 2 * $BIAS + 1);
    let dropped = u32(clamp(1 - biased, 0, $MANTISSA + 2)) + 1u;
    let digits = significand_$REAL(x) << 1u;
    let rounded = (digits + ($RAW(1) << (dropped - 1u)) - 1 + ((digits >> dropped) & 1)) >> dropped;
    let size = min($RAW(max(biased - 1, 0)) * $UNIT + rounded, $INFINITY);
    return kept_$REAL(select(x, copy_sign_$REAL(bitcast<$REAL>(size), x), is_ordinary_$REAL(x)));
}

fn power_of_two_$REAL(exponent: i32) -> $REAL {
    return bitcast<$REAL>($RAW(exponent + $BIAS) << $MANTISSA);
}

// `x` times 2 to the `exponent`, in two steps so that neither factor overflows.
fn scale_$REAL(x: $REAL, exponent: i32) -> $REAL {
    let part = exponent >> 1u;
    return mul_$REAL(kept_$REAL(x * power_of_two_$REAL(part)), power_of_two_$REAL(exponent - part));
}

// Long division of the digits, which is exact.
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
