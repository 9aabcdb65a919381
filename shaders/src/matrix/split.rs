//! Shares a product among the adapter's subgroups, where one of the kernel's subgroups is several of those.

use super::fragment::InputPosition;
use super::shape::Shape;
use crate::facts::Facts;

/// A larger accumulator is not split along K, as its partial sums would take too much memory to add up.
const MAX_SUMS_TO_SPLIT_K: u32 = 256;

/// Each of the adapter's subgroups takes one of `rows` bands of the result, and one of `depth` ranges of K. With a
/// depth of more than one it holds partial sums. Any further subgroups repeat the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    pub rows: u32,
    pub depth: u32,
}

/// What one of the adapter's subgroups does of a product.
#[derive(Clone, Copy)]
pub struct Share {
    /// The number of the kernel's subgroup.
    pub subgroup: u32,
    /// Which of the partial sums it makes.
    pub partial_sum: u32,
    /// The first element of A that it takes.
    pub start: InputPosition,
}

impl Split {
    /// `side` is the side length of a cooperative matrix.
    pub fn of(facts: &Facts, shape: &Shape, side: u32) -> Split {
        let parts = shape.lanes() / facts.native_lanes;
        let rows = parts.min(1 << (shape.m() / side).trailing_zeros());
        let halves_k =
            parts > rows && shape.m() * shape.n() <= MAX_SUMS_TO_SPLIT_K && shape.k().is_multiple_of(2 * side);
        Split { rows, depth: if halves_k { 2 } else { 1 } }
    }

    /// The share of each of the adapter's subgroups in a workgroup.
    pub fn shares(self, facts: &Facts, shape: &Shape) -> Vec<Share> {
        let share = |part: u32| {
            let partial_sum = part / self.rows % self.depth;
            let outer = part % self.rows * (shape.m() / self.rows);
            let k = partial_sum * (shape.k() / self.depth);
            Share {
                subgroup: part * facts.native_lanes / shape.lanes(),
                partial_sum,
                start: InputPosition { outer, k },
            }
        };
        (0..facts.threads() / facts.native_lanes).map(share).collect()
    }
}
