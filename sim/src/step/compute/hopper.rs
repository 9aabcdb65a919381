//! Sums as an `sm_90` tensor core makes them: each term is cut to a fixed number of bits below the largest one's exponent.

use super::matrix;
use warpcheck_ir::Float;

const KEPT_BITS: i32 = 25;
/// A zero takes no part in choosing the largest exponent.
const EXPONENT_OF_ZERO: i32 = -10_000;

/// The exponent that a number has in its own format, where a subnormal has the least normal one.
#[inline(always)]
fn exponent(format: Float, value: f64) -> i32 {
    if value == 0.0 { EXPONENT_OF_ZERO } else { ((value.to_bits() >> 52 & 0x7FF) as i32 - 1023).max(1 - format.bias()) }
}

#[inline(always)]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// See [`matrix::accumulate`].
#[inline(always)]
pub fn accumulate(sizes: [usize; 3], formats: [Float; 3], [a, b]: [&[u64]; 2], sums: &mut [u64]) {
    match formats[2] {
        Float::F32 => accumulate_into(Float::F32, sizes, formats, [a, b], sums),
        format => accumulate_into(format, sizes, formats, [a, b], sums),
    }
}

#[inline(always)]
fn accumulate_into(format: Float, sizes: [usize; 3], formats: [Float; 3], factors: [&[u64]; 2], sums: &mut [u64]) {
    let [a, b] = factors.map(bytemuck::cast_slice::<u64, f64>);
    let mut a_exponents = vec![0; a.len()];
    let mut b_exponents = vec![0; b.len()];
    for (exponents, values, format) in [(&mut a_exponents, a, formats[0]), (&mut b_exponents, b, formats[1])] {
        for (slot, &value) in exponents.iter_mut().zip(values) {
            *slot = exponent(format, value);
        }
    }
    let mut plain = vec![0.0; sums.len()];
    let mut largest = vec![0; sums.len()];
    for ((plain, largest), &bits) in plain.iter_mut().zip(&mut largest).zip(&*sums) {
        *plain = format.to_f64(bits);
        *largest = exponent(format, *plain);
    }
    matrix::accumulate(
        sizes,
        &a_exponents,
        &b_exponents,
        &mut largest,
        #[inline(always)]
        |largest, x, y| largest.max(x + y),
    );

    // Each has its scale beside it. The terms become whole numbers, whose sums are exact in `f64`.
    let mut scaled = vec![(0.0, 0.0); sums.len()];
    for ((scaled, &plain), &largest) in scaled.iter_mut().zip(&plain).zip(&largest) {
        let scale = power_of_two(KEPT_BITS - largest.clamp(-900, 900));
        *scaled = ((plain * scale).trunc() + 0.0, scale);
    }
    matrix::accumulate(
        sizes,
        a,
        b,
        &mut scaled,
        #[inline(always)]
        |(sum, scale): (f64, f64), x, y| (sum + (x * y * scale).trunc(), scale),
    );
    matrix::accumulate(
        sizes,
        a,
        b,
        &mut plain,
        #[inline(always)]
        |sum, x, y| sum + x * y,
    );

    for (i, bits) in sums.iter_mut().enumerate() {
        let is_ordinary = plain[i].is_finite() && largest[i] > EXPONENT_OF_ZERO / 2;
        let sum = if is_ordinary { scaled[i].0 * power_of_two(largest[i] - KEPT_BITS) } else { plain[i] };
        let nearest = format.round_f64(sum);
        let overshoots =
            format == Float::F32 && format.to_f64(nearest).abs() > sum.abs() && sum.abs() < power_of_two(128);
        *bits = nearest - u64::from(overshoots);
    }
}
