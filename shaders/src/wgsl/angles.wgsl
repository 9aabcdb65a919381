// Trigonometry, to within a few ULPs for any argument.

const PI = 3.14159265358979323846;

// The bits of 2 / pi, after two words of zeros.
const TWO_OVER_PI = array<u64, 21>(
    0, 0, 0xA2F9836E4E441529lu, 0xFC2757D1F534DDC0lu, 0xDB6295993C439041lu, 0xFE5163ABDEBBC561lu,
    0xB7246E3A424DD2E0lu, 0x06492EEA09D1921Clu, 0xFE1DEB1CB129A73Elu, 0xE88235F52EBB4484lu, 0xE99C7026B45F7E41lu,
    0x3991D639835339F4lu, 0x9C845F8BBDF9283Blu, 0x1FF897FFDE05980Flu, 0xEF2F118B5A0A6D1Flu, 0x6D367ECF27CB09B7lu,
    0x4F463F669E5FEA2Dlu, 0x7527BAC7EBE5F17Blu, 0x3D0739F78A5292EAlu, 0x6BFB5FB11F8D5D08lu, 0x56033046FC7B6BABlu,
);

fn two_over_pi_from(place: u32) -> u64 {
    let shift = place % 64u;
    return (TWO_OVER_PI[place / 64u] << shift) | ((TWO_OVER_PI[place / 64u + 1u] >> 1u) >> (63u - shift));
}

// Payne-Hanek range reduction: gives (n mod 4, r) where |x| = n * pi / 2 + r, and |r| <= pi / 4.
fn reduce_angle_$REAL(x: $REAL) -> vec2<$REAL> {
    if less_$REAL(abs_$REAL(x), PI / 4.0) {
        return vec2(0.0, abs_$REAL(x));
    }
    let digits = u64(significand_$REAL(x));
    let place = u32(exponent_$REAL(x) - $MANTISSA + 126);
    let middle = two_over_pi_from(place + 64u);
    let low = digits * middle + mul_high_u64(digits, two_over_pi_from(place + 128u));
    let high = digits * two_over_pi_from(place) + mul_high_u64(digits, middle) + u64(low < digits * middle);
    let part = i64((high << 2u) | (low >> 62u));
    let rest = opaque_$REAL($REAL(part) + $REAL(u32(low >> 30u)) * power_of_two_$REAL(-32)) * power_of_two_$REAL(-64);
    return vec2($REAL(u32((high + 0x2000000000000000lu) >> 62u)), opaque_$REAL(rest * (PI / 2.0)));
}

// sin(x + quarters * pi / 2), for |x| <= pi / 4, by Taylor's series.
fn quadrant_sin_$REAL(x: $REAL, quarters: u32) -> $REAL {
    let z = -x * x;
    let sine = x + x * z * (1.0 / 6.0 + z * (1.0 / 120.0 + z * (1.0 / 5040.0 + z * (1.0 / 362880.0
        + z * (1.0 / 39916800.0 + z * (1.0 / 6227020800.0 + z * (1.0 / 1307674368000.0
        + z * (1.0 / 355687428096000.0))))))));
    let cosine = 1.0 + z * (0.5 + z * (1.0 / 24.0 + z * (1.0 / 720.0 + z * (1.0 / 40320.0 + z * (1.0 / 3628800.0
        + z * (1.0 / 479001600.0 + z * (1.0 / 87178291200.0 + z * (1.0 / 20922789888000.0))))))));
    let size = opaque_$REAL(select(select(sine, x, is_tiny_$REAL(x)), cosine, quarters % 2u == 1u));
    return select(size, neg_$REAL(size), quarters % 4u >= 2u);
}

fn sin_$REAL(x: $REAL) -> $REAL {
    let angle = reduce_angle_$REAL(x);
    let sine = quadrant_sin_$REAL(angle.y, u32(angle.x) + 2u * u32(is_negative_$REAL(x)));
    return select(nan_$REAL(), sine, is_finite_$REAL(x));
}

fn cos_$REAL(x: $REAL) -> $REAL {
    let angle = reduce_angle_$REAL(x);
    return select(nan_$REAL(), quadrant_sin_$REAL(angle.y, u32(angle.x) + 1u), is_finite_$REAL(x));
}

fn tan_$REAL(x: $REAL) -> $REAL {
    return div_$REAL(sin_$REAL(x), cos_$REAL(x));
}

// atan on [0, 1]. Subtracting pi / 6 from the angle brings the argument near enough to zero for Taylor's series.
fn unit_atan_$REAL(ratio: $REAL) -> $REAL {
    const ROOT3 = 1.73205080756887729353;
    let is_reduced = ratio > 0.27;
    let x = opaque_$REAL(select(ratio, div_$REAL(ratio * ROOT3 - 1.0, ratio + ROOT3), is_reduced));
    let z = -x * x;
    let series = 1.0 / 3.0 + z * (1.0 / 5.0 + z * (1.0 / 7.0 + z * (1.0 / 9.0 + z * (1.0 / 11.0 + z * (1.0 / 13.0
        + z * (1.0 / 15.0 + z * (1.0 / 17.0 + z * (1.0 / 19.0 + z * (1.0 / 21.0 + z * (1.0 / 23.0
        + z * (1.0 / 25.0)))))))))));
    let angle = opaque_$REAL(x + x * z * series);
    return select(select(angle, angle + PI / 6.0, is_reduced), ratio, is_tiny_$REAL(ratio));
}

fn atan2_$REAL(y: $REAL, x: $REAL) -> $REAL {
    let is_steep = magnitude_$REAL(y) > magnitude_$REAL(x);
    var ratio = abs_$REAL(div_$REAL(select(y, x, is_steep), select(x, y, is_steep)));
    // Two zeros lie along the axis, and two infinities on the diagonal.
    ratio = select(ratio, $REAL(!are_zeros_$REAL(x, y)), magnitude_$REAL(y) == magnitude_$REAL(x));
    var angle = unit_atan_$REAL(ratio);
    angle = opaque_$REAL(select(angle, PI / 2.0 - angle, is_steep));
    angle = select(angle, PI - angle, is_negative_$REAL(x));
    return select(nan_$REAL(), copy_sign_$REAL(angle, y), are_ordered_$REAL(x, y));
}

fn atan_$REAL(x: $REAL) -> $REAL {
    return atan2_$REAL(x, 1.0);
}

// sqrt(1 - x^2), without cancellation.
fn cos_of_asin_$REAL(x: $REAL) -> $REAL {
    return sqrt_$REAL(mul_$REAL(sub_$REAL(1.0, x), add_$REAL(1.0, x)));
}

fn asin_$REAL(x: $REAL) -> $REAL {
    return atan2_$REAL(x, cos_of_asin_$REAL(x));
}

fn acos_$REAL(x: $REAL) -> $REAL {
    return atan2_$REAL(cos_of_asin_$REAL(x), x);
}
