//! Compares two arrays, allowing for the noise of the kernels that computed them.

use super::accumulation::NarrowAccumulator;
use super::errors::{Errors, median_magnitude};
use super::jitter::{Jitter, Sample};
use super::mismatch::Mismatch;
use super::sampler::NoisyOutput;
use super::tolerance::Tolerance;
use crate::array::{Array, Pair, decode};
use crate::diagnostic::Result;
use crate::engine::SimOptions;

const MAX_SAMPLES: usize = 8;
/// Two samples are enough to tell that a large difference is not noise.
const MIN_SAMPLES: usize = 2;
/// How many values may lie on the other side of a rounding boundary, though no sample crossed one.
const MAX_BOUNDARY_FLIPS: usize = 2;

#[derive(Clone)]
pub(crate) struct Comparator {
    /// The user's tolerance, which replaces the measured one.
    pub given: Option<Tolerance>,
    /// Whether the inputs may span many orders of magnitude, and hold infinities.
    pub extreme_inputs: bool,
    /// Whether the noise of a kernel under test is capped, so that an unstable kernel cannot pass by being noisy.
    pub caps_noise: bool,
    /// For all runs of the comparison.
    pub options: SimOptions,
}

pub(crate) enum Agreement {
    /// Bit for bit.
    Equal,
    Within(Tolerance),
    Differs(Mismatch),
}

impl Comparator {
    pub fn new(given: Option<Tolerance>, options: &SimOptions) -> Comparator {
        Comparator { given, extreme_inputs: false, caps_noise: true, options: options.clone() }
    }

    /// Compares `got` with `want`. The first of `noisy` is the reference's output, and any others are of kernels under test.
    pub fn compare(&self, got: &Array, want: &Array, noisy: &[NoisyOutput]) -> Result<Agreement> {
        let element = want.element();
        let within =
            |tolerance| Mismatch::of(got, want, tolerance).map_or(Agreement::Within(tolerance), Agreement::Differs);
        if got.bytes() == want.bytes() && Mismatch::of(got, want, Tolerance::default()).is_none() {
            return Ok(Agreement::Equal);
        }
        let strict = within(self.given.unwrap_or(Tolerance::minimum(element)));
        let Agreement::Differs(mismatch) = &strict else { return Ok(strict) };
        if self.given.is_some() || noisy.iter().all(|output| output.sampler.roundings().narrowest.is_none()) {
            return Ok(strict);
        }

        let median = median_magnitude(want);
        let errors = self.count_errors(got, want, median, noisy);
        // An accumulator that is narrower than the reference's is itself the fault, so its noise does not count.
        let mut narrow_accumulator = None;
        let mut noise_sources = vec![noisy[0]];
        for output in &noisy[1..] {
            match NarrowAccumulator::find(&output.sampler.kernel.program.host, &noisy[0].sampler.kernel.program.host) {
                Some(found) => narrow_accumulator = Some(found),
                None => noise_sources.push(*output),
            }
        }
        let noise = self.measure_noise(&errors, median, &noise_sources)?;
        let tolerance = errors.tolerance(&noise, element, median);
        if errors.is_explained_by(&noise) && !mismatch.has_unwritten() {
            return Ok(Agreement::Within(tolerance.at_least_one_ulp(element)));
        }
        let mut agreement = within(tolerance);
        if let Agreement::Differs(mismatch) = &mut agreement {
            mismatch.narrow_accumulator = narrow_accumulator;
        }
        Ok(agreement)
    }

    /// The errors that noise must explain.
    fn count_errors(&self, got: &Array, want: &Array, median: f64, noisy: &[NoisyOutput]) -> Errors {
        // On extreme inputs, rounding may decide the sign of what an infinity multiplies.
        let is_comparable = |pair: Pair| {
            !self.extreme_inputs
                || decode(pair.element, pair.got).is_finite()
                || decode(pair.element, pair.want).is_finite()
        };
        let all = Errors::count(
            got,
            want,
            median,
            #[inline(always)]
            |pair, _| is_comparable(pair),
        );
        let rounding_reaches_output = noisy
            .iter()
            .map(|output| output.sampler.roundings())
            .any(|roundings| roundings.narrowest.is_some() && (want.element().is_float() || roundings.reach_integers));
        if !rounding_reaches_output {
            return all;
        }
        let beyond_one_ulp = Errors::count(
            got,
            want,
            median,
            #[inline(always)]
            |pair, error| {
                let is_one_ulp = if pair.element.is_float() { pair.got.abs_diff(pair.want) == 1 } else { error == 1.0 };
                is_comparable(pair) && !is_one_ulp
            },
        );
        let flips = all.total() - beyond_one_ulp.total();
        if flips <= MAX_BOUNDARY_FLIPS { beyond_one_ulp } else { all }
    }

    /// Takes samples until they explain `errors`, or it is clear that they will not.
    fn measure_noise(&self, errors: &Errors, median: f64, noisy: &[NoisyOutput]) -> Result<Errors> {
        let reference = &noisy[0];
        let is_paired = |output: &NoisyOutput| {
            !self.extreme_inputs && reference.narrows_intermediates() && output.narrows_intermediates()
        };
        let mut outputs = noisy.iter().enumerate().collect::<Vec<_>>();
        if errors.has_infinite() && !self.extreme_inputs {
            // No noise explains an infinite error. The reference is sampled only to give the other values a tolerance.
            outputs.truncate(1);
        } else if noisy.len() > 1 && noisy[1..].iter().all(is_paired) {
            // A paired sample holds the reference's noise too.
            outputs.remove(0);
        }

        let mut noise = Errors::default();
        for number in 0..MAX_SAMPLES {
            let jitter = match number {
                _ if !self.extreme_inputs => Jitter::Inexact,
                1 => Jitter::Drift,
                _ => Jitter::All,
            };
            let sample = Sample { number, jitter, side: None };
            for &(index, output) in &outputs {
                let Some(narrowest) = output.sampler.roundings().narrowest else { continue };
                if errors.is_explained_by(&noise) || (number >= MIN_SAMPLES && errors.is_far_beyond(&noise)) {
                    return Ok(noise);
                }
                let mut sampled = if index > 0 && is_paired(output) {
                    output.paired_noise(reference, sample, median, &self.options)?
                } else {
                    output.noise(sample, median, &self.options)?
                };
                if index > 0 && self.caps_noise {
                    sampled = sampled.capped(narrowest, output.plain.element());
                }
                noise.merge_max(&sampled);
            }
        }
        Ok(noise)
    }
}
