// Conversions. A float of fewer than 32 bits is held as its bits.

fn to_signed_$WORD_$REAL(x: $REAL) -> $WORD {
    let size = select($WORD(abs(x)), $WORD(), is_nan_$REAL(x));
    let limit = $SIGNED_MOST + $WORD(is_negative_$REAL(x));
    let bounded = select(size, limit, less_or_equal_$REAL(power_of_two_$REAL($WIDTH - 1), abs_$REAL(x)));
    return select(bounded, $WORD() - bounded, is_negative_$REAL(x));
}

fn to_unsigned_$WORD_$REAL(x: $REAL) -> $WORD {
    let size = select($WORD(), $WORD(x), less_$REAL(0.0, x));
    return select(size, ~$WORD(), less_or_equal_$REAL(power_of_two_$REAL($WIDTH), x));
}

// A subnormal is converted from its bits, since the adapter may flush it to zero.
fn widen_f32(x: f32) -> f64 {
    let wide = opaque_f64(f64(x));
    let subnormal = copy_sign_f64(f64(magnitude_f32(x)) * power_of_two_f64(-149), wide);
    return select(wide, subnormal, magnitude_f32(x) < 0x800000u);
}

fn narrow_f32(x: f64) -> f32 {
    let subnormal = u32(nearest_f64(abs(x) * power_of_two_f64(149))) | (u32(is_negative_f64(x)) << 31u);
    return select(opaque_f32(f32(x)), bitcast<f32>(subnormal), less_f64(abs_f64(x), power_of_two_f64(-126)));
}

fn narrow_toward_zero_f32(x: f64) -> f32 {
    let near = narrow_f32(x);
    return bitcast<f32>(bitcast<u32>(near) - u32(less_f64(abs_f64(x), abs_f64(widen_f32(near)))));
}

// Rounding to odd keeps a second rounding from seeing a false tie.
fn narrow_to_odd_f32(x: f64) -> f32 {
    let cut = narrow_toward_zero_f32(x);
    return bitcast<f32>(bitcast<u32>(cut) | u32(less_f64(abs_f64(widen_f32(cut)), abs_f64(x))));
}

fn widen_bf16(bits: u32) -> f32 {
    return bitcast<f32>(bits << 16u);
}

fn widen_f8E8M0FNU(bits: u32) -> f32 {
    return select(bitcast<f32>(max(bits << 23u, 0x400000u)), nan_f32(), bits == 0xFFu);
}

fn widen_$SMALL(bits: u32) -> f32 {
    let digits = bits & ($SIGN - 1u);
    let normal = bitcast<f32>((digits << (23u - $MANTISSA)) + ((127u - $BIAS) << 23u));
    // `normal` assumes an implicit leading one, which a subnormal lacks. Only then is the corrected value smaller.
    let finite = min(normal, 2.0 * normal - power_of_two_f32(1 - $BIAS));
    let special = select(0x7FC00000u, 0x7F800000u, $HAS_INFINITY & (digits == $LARGEST + 1u));
    let is_special = select(bits == $NAN, digits > $LARGEST, $HAS_NEGATIVE_ZERO);
    return from_bits_f32(select(bitcast<u32>(finite) | ((bits >> ($BITS - 1u)) << 31u),
        special | (((bits >> ($BITS - 1u)) << 31u) * u32($HAS_INFINITY)), is_special));
}

// Widens the two floats in the low bytes of a word.
fn widen_pair_$SMALL(bytes: u32) -> vec2<f32> {
    const MASK = 2u * $SIGN - 1u;
    return vec2(widen_$SMALL(bytes & MASK), widen_$SMALL((bytes >> max($BITS, 8u)) & MASK));
}

fn narrow_f8E8M0FNU(x: f32) -> u32 {
    return select(0xFFu, min((magnitude_f32(x) + 0x400000u) >> 23u, 0xFFu), less_f32(0.0, x));
}

// Rounds to nearest even. Overflow gives infinity, or NaN in a format that has no infinity, or the largest number in
// one that has neither.
fn narrow_$SMALL(x: f32) -> u32 {
    const DROPPED = 23u - $MANTISSA;
    let size = magnitude_f32(x);
    let rounded = (size + (1u << (DROPPED - 1u)) - 1u + ((size >> DROPPED) & 1u)) >> DROPPED;
    // For a subnormal result, adding a number whose ULP is the least subnormal makes the adapter do the rounding.
    let shifter = (128u - $BIAS + DROPPED) << 23u;
    let subnormal = bitcast<u32>(abs_f32(x) + bitcast<f32>(shifter)) - shifter;
    let is_subnormal = ($BIAS != 127) & (size < ((128u - $BIAS) << 23u));
    let normal = rounded - ((127u - $BIAS) << $MANTISSA);
    let digits = min(select(normal, subnormal, is_subnormal), $LARGEST + u32($HAS_NAN));
    let is_signed = is_negative_f32(x) & ($HAS_NEGATIVE_ZERO | (digits != 0u)) & ($HAS_NAN | !is_nan_f32(x));
    return select(digits, $NAN, is_nan_f32(x)) | select(0u, $SIGN, is_signed);
}
