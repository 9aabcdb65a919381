// How the tensor cores of sm_90 sum: each term is truncated 25 bits below the largest exponent.

// The exponent of `x`, but at least `least`, as for a subnormal. Zero gets one so low that it is never the largest.
fn term_exponent(x: f32, least: i32) -> i32 {
    return select(max(i32(magnitude_f32(x) >> 23u) - 127, least), -400, magnitude_f32(x) == 0u);
}

fn truncate_term(term: f64, max_exponent: i32) -> f64 {
    return trunc_f64(term * power_of_two_f64(25 - max_exponent)) * power_of_two_f64(max_exponent - 25);
}
