//! Tells whether two values of different kernels are the same quantity, however each was computed.

use crate::array::split_mix;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

const HASHES: usize = 16;
/// Sets count as nearly the same if this many of their hashes are.
const NEARLY_ALL_HASHES: usize = 12;
/// It leaves room for constants that were rounded differently, and for polynomials in place of functions.
pub const RELATIVE_TOLERANCE: f64 = 2e-5;
/// For values that agree only once they are rounded, as where one kernel has folded a rounding into a constant.
const NARROW_TOLERANCE: f64 = 5e-3;

/// The set of input elements that a value depends on, as a MinHash sketch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Support([u32; HASHES]);

impl Support {
    pub const EMPTY: Support = Support([u32::MAX; HASHES]);

    fn of(element: impl Hash) -> Support {
        let seed = FxBuildHasher.hash_one(element);
        Support(std::array::from_fn(|position| split_mix(seed, position as u64) as u32))
    }

    pub fn union(mut self, other: &Support) -> Support {
        for (own, &other) in self.0.iter_mut().zip(&other.0) {
            *own = other.min(*own);
        }
        self
    }

    /// Grows with the Jaccard similarity of the sets.
    pub fn overlap(&self, other: &Support) -> usize {
        self.0.iter().zip(&other.0).filter(|(a, b)| a == b).count()
    }
}

/// Identifies a value by what it is computed from and by its result, so that it can be found in another kernel.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub support: Support,
    /// As the kernel computed it.
    pub value: f64,
    /// As `f64` arithmetic with no narrowing computes it, so that the order of a sum hardly matters.
    pub unrounded: f64,
    /// As `unrounded`, with each input element scaled by a factor of its own. It tells apart the quantities that are
    /// equal only because their inputs are. It is NaN past an op that has no meaning on real numbers.
    pub perturbed: f64,
}

impl Signature {
    pub fn constant(value: f64) -> Signature {
        Signature { support: Support::EMPTY, value, unrounded: value, perturbed: value }
    }

    /// An input element, which `element` tells from all others.
    pub fn input(element: impl Hash, value: f64) -> Signature {
        let support = Support::of(element);
        let factor = 1.0 + f64::from(support.0[0]) / f64::from(u32::MAX) / 4.0;
        Signature { support, value, unrounded: value, perturbed: value * factor }
    }

    pub fn is_constant(&self) -> bool {
        self.support == Support::EMPTY
    }

    pub fn agrees(&self, other: &Signature) -> bool {
        // Padding that is multiplied by zero adds a few elements to a support.
        let is_nearly_same = || self.value != 0.0 && self.support.overlap(&other.support) >= NEARLY_ALL_HASHES;
        let tolerance = if is_close(self.unrounded, other.unrounded) {
            RELATIVE_TOLERANCE
        } else if is_close(self.value, other.value) {
            NARROW_TOLERANCE
        } else {
            return false;
        };
        let is_by_chance = (self.perturbed - other.perturbed).abs() > tolerance * self.perturbed.abs();
        !is_by_chance && (self.support == other.support || is_nearly_same())
    }

    pub fn times(&self, factor: &Signature) -> Signature {
        Signature {
            support: self.support.union(&factor.support),
            value: self.value * factor.value,
            unrounded: self.unrounded * factor.unrounded,
            perturbed: self.perturbed * factor.perturbed,
        }
    }
}

pub fn is_close(a: f64, b: f64) -> bool {
    a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= RELATIVE_TOLERANCE * a.abs().min(b.abs())
}
