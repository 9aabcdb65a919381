//! Histograms of relative errors, and the test of whether noise explains a difference.
//!
//! An error is measured against `|value| + median`, where `median` is the array's median magnitude, so that values near
//! zero do not dominate. Noise explains a difference if, for each power of two `e`, the difference has not many more
//! errors above `e` than the noise has above `e / 2`.

use super::tolerance::{Tolerance, distance, epsilon};
use crate::array::{Array, Pair, decode, fold_indices};
use std::ops::Range;
use warpcheck_ir::{Float, Type};

/// Bin `i` holds the relative errors up to `2^(i - BIN_OF_ONE)`.
const BINS: usize = 96;
const BIN_OF_ONE: i32 = 64;
/// The last bin holds all larger errors too, and those that are not finite.
const LAST_BIN: usize = BINS - 1;
/// Where the noise has `n > 0` errors of a size, the difference may have `CHANCE_FACTOR * n + CHANCE_SLACK`.
const CHANCE_FACTOR: usize = 4;
const CHANCE_SLACK: usize = 8;
/// A difference this many bins above the noise is not worth more samples.
const FAR_BINS: usize = 6;
/// With no noise at all, this many errors end the sampling. Fewer may be rare crossings of a rounding boundary.
const MANY_ERRORS: usize = 64;
/// The cap on the noise of a kernel under test, in ULPs of the narrowest format that it rounds to.
const MAX_NOISE_ULPS: f64 = 4096.0;

/// For each bin, how many of an array's values have an error of that size or more.
#[derive(Clone)]
pub(super) struct Errors([usize; BINS]);

impl Default for Errors {
    fn default() -> Errors {
        Errors([0; BINS])
    }
}

#[inline(always)]
fn bin(relative: f64) -> usize {
    // The exponent, rounded up.
    let power = (relative.to_bits().saturating_sub(1) >> 52) as i32 - 1022;
    (power + BIN_OF_ONE).clamp(0, LAST_BIN as i32) as usize
}

/// The median magnitude of a sample of the values that are finite and not zero.
pub(crate) fn median_magnitude(array: &Array) -> f64 {
    // An odd stride does not fall into step with rows whose length is a power of two.
    let sample = (0..array.len()).step_by((array.len() / 1021) | 1);
    let mut sizes: Vec<f64> = sample.map(|index| array.value(index).abs()).filter(|size| size.is_normal()).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(1.0)
}

impl Errors {
    /// Counts the errors that are above the minimum tolerance and that `counts` accepts, given the absolute error.
    pub fn count(got: &Array, want: &Array, median: f64, counts: impl Fn(Pair, f64) -> bool + Sync) -> Errors {
        let minimum = Tolerance::minimum(want.element());
        let all_written = want.is_all_written();
        let count_part = |indices: Range<usize>| {
            let mut bins = [0; BINS];
            Pair::for_each(
                got,
                want,
                indices,
                #[inline(always)]
                |pair| {
                    if minimum.admits(pair.element, pair.got, pair.want)
                        || !(all_written || want.is_written(pair.index))
                    {
                        return;
                    }
                    let error = distance(pair.element, pair.got, pair.want);
                    if counts(pair, error) {
                        let scale = decode(pair.element, pair.want).abs() + median;
                        bins[if error.is_finite() { bin(error / scale) } else { LAST_BIN }] += 1;
                    }
                },
            );
            bins
        };
        let mut bins = fold_indices(want.len(), count_part, |a, b| std::array::from_fn(|bin| a[bin] + b[bin]));
        for bin in (0..LAST_BIN).rev() {
            bins[bin] += bins[bin + 1];
        }
        Errors(bins)
    }

    pub fn total(&self) -> usize {
        self.0[0]
    }

    /// Whether a value is not finite on one side only.
    pub fn has_infinite(&self) -> bool {
        self.0[LAST_BIN] > 0
    }

    /// Takes the larger count in each bin.
    pub fn merge_max(&mut self, other: &Errors) {
        for (count, other) in self.0.iter_mut().zip(other.0) {
            *count = other.max(*count);
        }
    }

    /// Drops the errors too large to come from rounding to `narrowest`: a kernel that garbles bits is noisy too.
    pub fn capped(mut self, narrowest: Float, element: Type) -> Errors {
        let output_ulp = if let Type::Float(format) = element { epsilon(format) } else { 1.0 };
        let last_kept = bin(output_ulp.max(MAX_NOISE_ULPS * epsilon(narrowest)));
        self.0[last_kept + 1..].fill(0);
        self
    }

    fn largest_bin(&self) -> Option<usize> {
        self.0.iter().rposition(|&count| count > 0)
    }

    /// The first bin in which this noise explains nothing.
    fn first_bin_beyond(&self) -> usize {
        self.largest_bin().map_or(0, |largest| largest + 2)
    }

    /// The largest bin in which there are more errors than `noise` explains.
    fn unexplained_bin(&self, noise: &Errors) -> Option<usize> {
        let allowed = |bin: usize| {
            let half_the_size = if bin == LAST_BIN { bin } else { bin.saturating_sub(1) };
            match noise.0[half_the_size] {
                0 => 0,
                count => CHANCE_FACTOR * count + CHANCE_SLACK,
            }
        };
        (0..BINS).rfind(|&bin| self.0[bin] > allowed(bin))
    }

    pub fn is_explained_by(&self, noise: &Errors) -> bool {
        self.unexplained_bin(noise).is_none()
    }

    pub fn is_far_beyond(&self, noise: &Errors) -> bool {
        match noise.largest_bin() {
            Some(largest) => self.largest_bin() > Some(largest + FAR_BINS),
            None => self.total() >= MANY_ERRORS,
        }
    }

    /// The tolerance that `noise` allows, or a tighter one that these errors break if it does not explain them.
    pub fn tolerance(&self, noise: &Errors, element: Type, median: f64) -> Tolerance {
        let minimum = Tolerance::minimum(element);
        let first_failing_bin = noise.first_bin_beyond().min(self.unexplained_bin(noise).unwrap_or(usize::MAX));
        if first_failing_bin == 0 {
            return minimum;
        }
        let relative = 2f64.powi(first_failing_bin as i32 - 1 - BIN_OF_ONE);
        Tolerance { atol: relative * median, rtol: relative.max(minimum.rtol), ..minimum }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bin_holds_the_errors_up_to_its_power_of_two() {
        let errors = [0.0, 0.5, 0.5f64.next_up(), 1.0, 1.5, f64::MAX];
        assert_eq!(errors.map(bin), [0, 63, 64, 64, 65, LAST_BIN]);
    }
}
