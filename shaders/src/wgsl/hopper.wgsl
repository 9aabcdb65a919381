// How the tensor cores of sm_90 sum: each term is cut off 25 places below the largest.

// The exponent of a number whose format has none under `least`. That of zero is too low to count.
fn term_exponent(x: f32, least: i32) -> i32 {
    return select(max(i32(magnitude_f32(x) >> 23u) - 127, least), -400, magnitude_f32(x) == 0u);
}

fn cut_term(term: f64, top: i32) -> f64 {
    return trunc_f64(term * power_of_two_f64(25 - top)) * power_of_two_f64(top - 25);
}
