//! Decides whether rounding can explain how two arrays differ.
//!
//! An error is measured against `|value| + typical`, where `typical` is the array's median magnitude. Rounding explains
//! a difference if, at every size, it has few more errors than a jittered run has at half that size.

use super::jitter::{Jitter, Roundings};
use super::tolerance::{distance, last_place};
use crate::array::fold_indices;
use crate::{Array, Float, Tolerance};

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

fn bin(relative: f64) -> usize {
    (relative.log2().ceil() + f64::from(UNIT)).clamp(0.0, BINS as f64 - 1.0) as usize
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
        Errors::count(jittered, plain, typical, |_, error| error.is_finite() || jitter != Jitter::Inexact)
    }

    /// The errors of `got`, but for a few that are one step of a type that the kernels round to. On `extreme` inputs
    /// all values that are not finite are alike, since rounding may choose the sign of what an infinity multiplies.
    pub fn of_difference(got: &Array, want: &Array, typical: f64, roundings: &[&Roundings], extreme: bool) -> Errors {
        let rounds = |r: &&Roundings| r.narrowest.is_some() && (want.element().is_float() || r.reach_integers);
        let is_step = |index: usize| match want.element().is_float() {
            true => got.bits(index).abs_diff(want.bits(index)) == 1,
            false => (got.value(index) - want.value(index)).abs() == 1.0,
        };
        let steps = Errors::count(got, want, typical, |index, _| is_step(index)).0[0];
        let excused = steps <= FLIPS && roundings.iter().any(rounds);
        let is_alike = |index| extreme && !got.value(index).is_finite() && !want.value(index).is_finite();
        Errors::count(got, want, typical, |index, _| !(excused && is_step(index) || is_alike(index)))
    }

    fn count(got: &Array, want: &Array, typical: f64, counts: impl Fn(usize, f64) -> bool + Sync) -> Errors {
        let (element, least) = (want.element(), Tolerance::least(want.element()));
        let part = |indices: std::ops::Range<usize>| {
            let mut bins = [0; BINS];
            for index in indices.filter(|&index| !least.admits(element, got.bits(index), want.bits(index))) {
                let error = distance(element, got.bits(index), want.bits(index));
                if want.is_written(index) && counts(index, error) {
                    bins[if error.is_finite() {
                        bin(error / (want.value(index).abs() + typical))
                    } else {
                        BINS - 1
                    }] += 1;
                }
            }
            bins
        };
        let mut bins = fold_indices(want.len(), part, |a, b| std::array::from_fn(|i| a[i] + b[i]));
        (1..BINS).rev().for_each(|i| bins[i - 1] += bins[i]);
        Errors(bins)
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
