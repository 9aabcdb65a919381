//! Decides whether rounding can explain how two arrays differ.
//!
//! An error is measured against `|value| + typical`, where `typical` is the array's median magnitude. Rounding explains
//! a difference if, at every size, it has few more errors than a jittered run has at half that size.

use super::jitter::{Jitter, Roundings};
use super::tolerance::{distance, last_place};
use crate::array::{Pair, decode, fold_indices};
use crate::{Array, Float, Tolerance};
use std::array::from_fn;

/// Errors are counted by their power of two. Bin `i` holds those up to `2^(i - UNIT)`, and the last holds all above.
const BINS: usize = 96;
const UNIT: i32 = 64;
/// How many more errors of a size than the noise's are still put down to chance, as a factor and as a count.
const MORE: (usize, usize) = (4, 8);
/// How many values may lie on the other side of a rounding boundary, though no jittered run crossed one.
const FLIPS: usize = 2;
/// A difference this many bins above the noise is not worth more jittered runs.
const HOPELESS: usize = 6;
/// The most last places of its narrowest type that a kernel under test can excuse by its own noise.
const MOST_PLACES: f64 = 4096.0;

/// The jittered runs of each kernel, in order. Later ones are made only if a difference is still unexplained.
pub(crate) fn samples(extreme_inputs: bool) -> [Jitter; 8] {
    use Jitter::{All, Drift, Inexact};
    if extreme_inputs { [All, Drift, All, All, All, All, All, All] } else { [Inexact; 8] }
}

/// For each bin, how many of an array's values have an error of that size or more.
#[derive(Clone)]
pub(crate) struct Errors([usize; BINS]);

impl Default for Errors {
    fn default() -> Errors {
        Errors([0; BINS])
    }
}

#[inline(always)]
fn bin(relative: f64) -> usize {
    // The exponent, rounded up.
    let power = (relative.to_bits().saturating_sub(1) >> 52) as i32 - 1022;
    (power + UNIT).clamp(0, BINS as i32 - 1) as usize
}

/// The median magnitude of some of the values that are finite and not zero.
pub(crate) fn typical(array: &Array) -> f64 {
    let spread = (0..array.len()).step_by((array.len() / 1021) | 1);
    let mut sizes: Vec<f64> = spread.map(|index| array.value(index).abs()).filter(|size| size.is_normal()).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(1.0)
}

impl Errors {
    /// The errors of a jittered run. A NaN or an infinity that comes or goes counts only on extreme inputs, where
    /// rounding may choose the sign of what a root is taken of.
    pub fn of_noise(jittered: &Array, plain: &Array, typical: f64, jitter: Jitter) -> Errors {
        let [errors, _ignored] = Errors::count(
            jittered,
            plain,
            typical,
            #[inline(always)]
            |_, error| usize::from(!error.is_finite() && jitter == Jitter::Inexact),
        );
        errors
    }

    /// The errors of `got`, but for a few that are one step of a type that the kernels round to. On `extreme` inputs
    /// all values that are not finite are alike, since rounding may choose the sign of what an infinity multiplies.
    pub fn of_difference(got: &Array, want: &Array, typical: f64, roundings: &[&Roundings], extreme: bool) -> Errors {
        let rounds = |r: &&Roundings| r.narrowest.is_some() && (want.element().is_float() || r.reach_integers);
        let [mut errors, steps, _alike] = Errors::count(
            got,
            want,
            typical,
            #[inline(always)]
            |Pair { element, bits, .. }, error| {
                let is_step = if element.is_float() { bits[0].abs_diff(bits[1]) == 1 } else { error == 1.0 };
                if extreme && !decode(element, bits[0]).is_finite() && !decode(element, bits[1]).is_finite() {
                    2
                } else {
                    is_step.into()
                }
            },
        );
        if steps.0[0] > FLIPS || !roundings.iter().any(rounds) {
            errors.0.iter_mut().zip(steps.0).for_each(|(count, steps)| *count += steps);
        }
        errors
    }

    /// Counts each error in the one of `N` classes that `class` gives it.
    fn count<const N: usize>(
        got: &Array,
        want: &Array,
        typical: f64,
        class: impl Fn(Pair, f64) -> usize + Sync,
    ) -> [Errors; N] {
        let (least, all_written) = (Tolerance::least(want.element()), want.is_all_written());
        let part = |indices: std::ops::Range<usize>| {
            let mut bins = [[0; BINS]; N];
            got.each_pair(
                want,
                indices,
                #[inline(always)]
                |pair @ Pair { element, index, bits: [got, wanted] }| {
                    if !least.admits(element, got, wanted) && (all_written || want.is_written(index)) {
                        let error = distance(element, got, wanted);
                        let bin = if error.is_finite() {
                            bin(error / (decode(element, wanted).abs() + typical))
                        } else {
                            BINS - 1
                        };
                        bins[class(pair, error)][bin] += 1;
                    }
                },
            );
            bins
        };
        let sum = |a: [[usize; BINS]; N], b: [[usize; BINS]; N]| {
            from_fn(|class| from_fn(|bin| a[class][bin] + b[class][bin]))
        };
        fold_indices(want.len(), part, sum).map(|mut bins| {
            (1..BINS).rev().for_each(|i| bins[i - 1] += bins[i]);
            Errors(bins)
        })
    }

    /// Takes in another sample of noise.
    pub fn absorb(&mut self, other: &Errors) {
        self.0.iter_mut().zip(other.0).for_each(|(mine, theirs)| *mine = theirs.max(*mine));
    }

    /// Without the errors that are too large for rounding to `narrowest`. A kernel that garbles bits is noisy too.
    pub fn capped(mut self, narrowest: Float, element: crate::Type) -> Errors {
        let step = if let crate::Type::Float(format) = element { last_place(format) } else { 1.0 };
        self.0.iter_mut().skip(bin(step.max(MOST_PLACES * last_place(narrowest))) + 1).for_each(|count| *count = 0);
        self
    }

    fn top(&self) -> Option<usize> {
        self.0.iter().rposition(|&count| count > 0)
    }

    /// The largest bin in which `noise` does not explain these errors.
    fn excess(&self, noise: &Errors) -> Option<usize> {
        let allowed = |bin: usize| match noise.0[if bin == BINS - 1 { bin } else { bin.saturating_sub(1) }] {
            0 => 0,
            count => MORE.0 * count + MORE.1,
        };
        let excess = (0..BINS).rfind(|&bin| self.0[bin] > allowed(bin))?;
        // Of errors beyond all noise, every one is shown.
        Some(excess.min(noise.top().map_or(0, |top| top + 2)))
    }

    pub fn is_explained_by(&self, noise: &Errors) -> bool {
        self.excess(noise).is_none()
    }

    pub fn is_far_beyond(&self, noise: &Errors) -> bool {
        noise.top().is_some_and(|top| self.top() > Some(top + HOPELESS))
    }

    /// The tolerance that these errors break if `noise` does not explain them, and else the one that it allows.
    pub fn tolerance(&self, noise: &Errors, element: crate::Type, typical: f64) -> Tolerance {
        let least = Tolerance::least(element);
        match self.excess(noise).or(noise.top().map(|top| top + 2)) {
            None | Some(0) => least,
            Some(bin) => {
                let relative = 2f64.powi(bin as i32 - 1 - UNIT);
                Tolerance { atol: relative * typical, rtol: relative.max(least.rtol), ..least }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bin_holds_the_errors_up_to_its_power_of_two() {
        let errors = [0.0, 0.5, 0.5f64.next_up(), 1.0, 1.5, f64::MAX];
        assert_eq!(errors.map(bin), [0, 63, 64, 64, 65, BINS - 1]);
    }
}
