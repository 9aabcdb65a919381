// Exponentials, logarithms and related functions, to within a few ULPs. WGSL's own are less accurate, and have no f64.

// ln 2 in two parts, the first short enough that its product with an exponent is exact.
const LN2_HIGH = 0.693145751953125;

const LN2_LOW = 1.42860682030941723212e-6;

const LN2 = 0.69314718055994530942;

const LOG2_E = 1.44269504088896340736;

// e^x - 1 for |x| <= ln 2 / 2, by Taylor's series.
fn small_expm1_$REAL(x: $REAL) -> $REAL {
    var tail = $REAL(1.0 / 5040.0);
    if $BITS == 64 {
        tail += x * (1.0 / 40320.0 + x * (1.0 / 362880.0 + x * (1.0 / 3628800.0 + x * (1.0 / 39916800.0
            + x * (1.0 / 479001600.0 + x * (1.0 / 6227020800.0))))));
    }
    let series = 0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0 + x * tail))));
    return opaque_$REAL(x + x * x * series);
}

fn exp_$REAL(x: $REAL) -> $REAL {
    return double_exp_$REAL(vec2(x, 0.0));
}

// e to the power of a double word.
fn double_exp_$REAL(a: vec2<$REAL>) -> $REAL {
    const LIMIT = ($BIAS + $MANTISSA + 3) * LN2;
    let bounded = clamp(a.x, -LIMIT, LIMIT);
    let whole = nearest_$REAL(bounded * LOG2_E);
    let rest = opaque_$REAL(bounded - whole * LN2_HIGH) - (whole * LN2_LOW - a.y);
    return select(scale_$REAL(1.0 + small_expm1_$REAL(rest), i32(whole)), a.x, is_nan_$REAL(a.x));
}

fn exp2_$REAL(x: $REAL) -> $REAL {
    const LIMIT = $BIAS + $MANTISSA + 3.0;
    let bounded = clamp(x, -LIMIT, LIMIT);
    let whole = nearest_$REAL(bounded);
    let rest = opaque_$REAL(bounded - whole) * LN2;
    return select(scale_$REAL(1.0 + small_expm1_$REAL(rest), i32(whole)), x, is_nan_$REAL(x));
}

// Whether `x` is so small that a function f(x) = x + O(x^2) rounds to `x`.
fn is_tiny_$REAL(x: $REAL) -> bool {
    return less_$REAL(abs_$REAL(x), power_of_two_$REAL(-2 - $MANTISSA));
}

fn expm1_$REAL(x: $REAL) -> $REAL {
    let result = select(sub_$REAL(exp_$REAL(x), 1.0), small_expm1_$REAL(x), less_$REAL(abs_$REAL(x), 0.35));
    return select(result, x, is_tiny_$REAL(x));
}

// Gives (e, f) where x = 2^e * (1 + f), and 1 + f is between sqrt(1/2) and sqrt(2). `x` must be positive.
fn reduce_for_log_$REAL(x: $REAL) -> vec2<$REAL> {
    let above = fraction_$REAL(x) > 1.4142135623730951;
    let f = opaque_$REAL(fraction_$REAL(x) * select($REAL(1.0), 0.5, above) - 1.0);
    return vec2($REAL(exponent_$REAL(x) + i32(above)), f);
}

// With s = f / (2 + f) and z = s^2, ln(1 + f) is s * (2 + z * (2/3 + z * log_tail(z))).
fn log_tail_$REAL(z: $REAL) -> $REAL {
    return 2.0 / 5.0 + z * (2.0 / 7.0 + z * (2.0 / 9.0 + z * (2.0 / 11.0 + z * (2.0 / 13.0 + z * (2.0 / 15.0
        + z * (2.0 / 17.0 + z * (2.0 / 19.0 + z * (2.0 / 21.0 + z * (2.0 / 23.0)))))))));
}

// Gives (e, ln(1 + f)) for the e and f of `reduce_for_log`.
fn log_parts_$REAL(x: $REAL) -> vec2<$REAL> {
    let reduced = reduce_for_log_$REAL(x);
    let f = reduced.y;
    let s = quotient_$REAL(f, 2.0 + f);
    let z = s * s;
    let series = z * (2.0 / 3.0 + z * log_tail_$REAL(z));
    return vec2(reduced.x, opaque_$REAL(f - s * (f - series)));
}

// ln x as a double word, for a finite positive `x`.
fn double_log_$REAL(x: $REAL) -> vec2<$REAL> {
    let reduced = reduce_for_log_$REAL(x);
    let two = opaque_$REAL(2.0);
    let s = double_div_$REAL(reduced.y, two_sum_$REAL(two, reduced.y));
    let z = double_mul_$REAL(s, s);
    let two_thirds = double_div_$REAL(two, vec2(opaque_$REAL(3.0), 0.0));
    let series = double_add_$REAL(two_thirds, vec2(opaque_$REAL(z.x * log_tail_$REAL(z.x)), 0.0));
    let of_fraction = double_mul_$REAL(s, double_add_$REAL(vec2(two, 0.0), double_mul_$REAL(z, series)));
    let of_exponent = two_sum_$REAL(opaque_$REAL(reduced.x * LN2_HIGH), opaque_$REAL(reduced.x * LN2_LOW));
    return double_add_$REAL(of_exponent, of_fraction);
}

// `result`, or what every logarithm gives if `x` is not positive and finite.
fn log_special_cases_$REAL(x: $REAL, result: $REAL) -> $REAL {
    let edge = select(x, neg_$REAL(infinity_$REAL()), magnitude_$REAL(x) == 0);
    return select(select(edge, opaque_$REAL(result), is_finite_nonzero_$REAL(x)), nan_$REAL(), less_$REAL(x, 0.0));
}

fn log_$REAL(x: $REAL) -> $REAL {
    let parts = log_parts_$REAL(x);
    return log_special_cases_$REAL(x, parts.x * LN2_HIGH + opaque_$REAL(parts.y + parts.x * LN2_LOW));
}

fn log2_$REAL(x: $REAL) -> $REAL {
    let parts = log_parts_$REAL(x);
    return log_special_cases_$REAL(x, parts.x + parts.y * LOG2_E);
}

fn log10_$REAL(x: $REAL) -> $REAL {
    let parts = log_parts_$REAL(x);
    return log_special_cases_$REAL(x, parts.x * 0.30102999566398119521 + parts.y * 0.43429448190325182765);
}

// The quotient makes up for the rounding of 1 + x.
fn log1p_$REAL(x: $REAL) -> $REAL {
    let sum = add_$REAL(1.0, x);
    let correction = select($REAL(1.0), div_$REAL(x, sub_$REAL(sum, 1.0)), is_finite_$REAL(x));
    return select(mul_$REAL(log_$REAL(sum), correction), x, equal_$REAL(sum, 1.0));
}

fn pow_$REAL(x: $REAL, y: $REAL) -> $REAL {
    let is_whole = equal_$REAL(trunc_$REAL(y), y);
    let is_odd = is_whole & !equal_$REAL(trunc_$REAL(y * 0.5), y * 0.5);
    if (magnitude_$REAL(y) == 0) | equal_$REAL(x, 1.0) | (equal_$REAL(x, -1.0) & is_whole & !is_odd) {
        return 1.0;
    }
    if is_negative_$REAL(x) & is_finite_nonzero_$REAL(x) & !is_whole {
        return nan_$REAL();
    }
    let size = positive_pow_$REAL(abs_$REAL(x), y);
    return select(size, copy_sign_$REAL(size, x), is_odd);
}

// The error of y * ln x becomes the relative error of the power, so that product is a double word.
fn positive_pow_$REAL(x: $REAL, y: $REAL) -> $REAL {
    let estimate = mul_$REAL(y, log_$REAL(x));
    if !less_$REAL(abs_$REAL(estimate), 2.0 * $BIAS) | equal_$REAL(x, 1.0) {
        return exp_$REAL(estimate);
    }
    // Small whole powers are multiplied out, which makes them exact where they can be.
    let is_small_whole = equal_$REAL(trunc_$REAL(y), y) & less_or_equal_$REAL(abs_$REAL(y), 64.0);
    if is_small_whole & less_$REAL(abs_$REAL(estimate), 0.4 * $BIAS) {
        var power = vec2(opaque_$REAL(1.0), 0.0);
        for (var bit = 64u; bit != 0u; bit >>= 1u) {
            let factor = select($REAL(1.0), x, (u32(abs(y)) & bit) != 0u);
            power = double_mul_$REAL(double_mul_$REAL(power, power), vec2(factor, 0.0));
        }
        return select(power.x, double_div_$REAL(opaque_$REAL(1.0), power).x, is_negative_$REAL(y));
    }
    return double_exp_$REAL(double_mul_$REAL(vec2(y, 0.0), double_log_$REAL(x)));
}

fn cbrt_$REAL(x: $REAL) -> $REAL {
    let thirds = (exponent_$REAL(x) + 1200) / 3 - 400;
    let cube = fraction_$REAL(x) * power_of_two_$REAL(exponent_$REAL(x) - 3 * thirds);
    var root = $REAL(pow(f32(cube), 1.0 / 3.0));
    root += opaque_$REAL(quotient_$REAL(cube, root * root) - root) * (1.0 / 3.0);
    root += opaque_$REAL(quotient_$REAL(cube, root * root) - root) * (1.0 / 3.0);
    return select(x, copy_sign_$REAL(root * power_of_two_$REAL(thirds), x), is_finite_nonzero_$REAL(x));
}

// e^|x| / 2, which is finite for a little longer than e^|x| is.
fn half_exp_$REAL(x: $REAL) -> $REAL {
    let root = exp_$REAL(0.5 * abs_$REAL(x));
    return mul_$REAL(opaque_$REAL(0.5 * root), root);
}

fn sinh_$REAL(x: $REAL) -> $REAL {
    let t = expm1_$REAL(abs_$REAL(x));
    let size = select(half_exp_$REAL(x), 0.5 * (t + quotient_$REAL(t, t + 1.0)), less_$REAL(abs_$REAL(x), 20.0));
    return select(copy_sign_$REAL(size, x), x, is_tiny_$REAL(x));
}

fn cosh_$REAL(x: $REAL) -> $REAL {
    let t = exp_$REAL(abs_$REAL(x));
    return select(half_exp_$REAL(x), opaque_$REAL(0.5 * (t + quotient_$REAL(1.0, t))), less_$REAL(abs_$REAL(x), 20.0));
}

fn tanh_$REAL(x: $REAL) -> $REAL {
    let t = expm1_$REAL(2.0 * min(abs(x), 20.0));
    return select(copy_sign_$REAL(div_$REAL(t, t + 2.0), x), x, is_tiny_$REAL(x) | is_nan_$REAL(x));
}

fn asinh_$REAL(x: $REAL) -> $REAL {
    let a = abs_$REAL(x);
    let near = log1p_$REAL(a + quotient_$REAL(a * a, 1.0 + root_$REAL(1.0 + a * a)));
    return select(copy_sign_$REAL(select(log_$REAL(a) + LN2, near, less_$REAL(a, 1e9)), x), x, is_tiny_$REAL(x));
}

fn acosh_$REAL(x: $REAL) -> $REAL {
    let t = sub_$REAL(x, 1.0);
    let size = select(log_$REAL(x) + LN2, log1p_$REAL(t + root_$REAL(2.0 * t + t * t)), less_$REAL(x, 1e9));
    return select(opaque_$REAL(size), nan_$REAL(), less_$REAL(x, 1.0));
}

fn atanh_$REAL(x: $REAL) -> $REAL {
    let a = abs_$REAL(x);
    let ratio = div_$REAL(2.0 * a, sub_$REAL(1.0, a));
    let size = select(nan_$REAL(), 0.5 * log1p_$REAL(ratio), less_or_equal_$REAL(a, 1.0));
    return select(copy_sign_$REAL(size, x), x, is_tiny_$REAL(x));
}

const TWO_OVER_ROOT_PI = 1.12837916709551257390;

// erf for |x| < 1, by Taylor's series.
fn small_erf_$REAL(x: $REAL) -> $REAL {
    var series = $REAL();
    for (var n = $REAL($BITS / 3); n > 0.0; n -= 1.0) {
        series = quotient_$REAL(-x * x, n) * (quotient_$REAL(1.0, 2.0 * n + 1.0) + series);
    }
    return mul_$REAL(x, opaque_$REAL(TWO_OVER_ROOT_PI + TWO_OVER_ROOT_PI * series));
}

// erfc for x >= 1, by its continued fraction.
fn large_erfc_$REAL(unbounded: $REAL) -> $REAL {
    let x = min(unbounded, 30.0);
    var tail = $REAL();
    for (var n = $REAL($BITS * $BITS / 40); n > 0.0; n -= 1.0) {
        tail = quotient_$REAL((2.0 * n - 1.0) * 2.0 * n, 2.0 * x * x + 4.0 * n + 1.0 - tail);
    }
    // The square of the short part is exact.
    let short = opaque_$REAL(nearest_$REAL(x * 64.0) * (1.0 / 64.0));
    let numerator = exp_$REAL(sub_$REAL(short, x) * (short + x)) * TWO_OVER_ROOT_PI * x;
    let factor = quotient_$REAL(numerator, 2.0 * x * x + 1.0 - tail);
    return mul_$REAL(exp_$REAL(-short * short), opaque_$REAL(factor));
}

fn erf_$REAL(x: $REAL) -> $REAL {
    if less_or_equal_$REAL(1.0, abs_$REAL(x)) {
        return copy_sign_$REAL(1.0 - large_erfc_$REAL(abs_$REAL(x)), x);
    }
    return small_erf_$REAL(x);
}

fn erfc_$REAL(x: $REAL) -> $REAL {
    if less_or_equal_$REAL(1.0, x) {
        return large_erfc_$REAL(x);
    }
    return sub_$REAL(1.0, erf_$REAL(x));
}
