//! Shares a product among the adapter's subgroups, where one of the kernel's subgroups is several of those.

use super::shape::Shape;
use crate::facts::Facts;

/// A larger accumulator is not split along K, as its partial sums would take too much memory to add up.
const MAX_SUMS_TO_SPLIT_K: u32 = 256;

/// Each of the adapter's subgroups takes one of `rows` by `columns` blocks of the result, and one of `depth` ranges
/// of K. With a depth of more than one it holds partial sums. Any further subgroups repeat the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    pub rows: u32,
    pub columns: u32,
    pub depth: u32,
}

/// What one of the adapter's subgroups does of a product.
#[derive(Clone, Copy)]
pub struct Share {
    /// The number of the kernel's subgroup.
    pub subgroup: u32,
    /// Which of the partial sums it makes.
    pub partial_sum: u32,
    /// Where it starts in the result, and along K.
    pub row: u32,
    pub column: u32,
    pub k: u32,
}

impl Split {
    /// `side` is the side length of a cooperative matrix.
    pub fn of(facts: &Facts, shape: &Shape, side: u32) -> Split {
        let parts = shape.lanes() / facts.native_lanes;
        let rows = parts.min(1 << (shape.m() / side).trailing_zeros());
        let columns = (parts / rows).min(1 << (shape.n() / side).trailing_zeros());
        let is_small = shape.m() * shape.n() <= MAX_SUMS_TO_SPLIT_K;
        let halves_k = parts > rows * columns && is_small && shape.k().is_multiple_of(2 * side);
        Split { rows, columns, depth: if halves_k { 2 } else { 1 } }
    }

    /// The share of each of the adapter's subgroups in a workgroup.
    pub fn shares(self, facts: &Facts, shape: &Shape) -> Vec<Share> {
        let share = |part: u32| {
            let partial_sum = part / (self.rows * self.columns) % self.depth;
            Share {
                subgroup: part * facts.native_lanes / shape.lanes(),
                partial_sum,
                row: part % self.rows * (shape.m() / self.rows),
                column: part / self.rows % self.columns * (shape.n() / self.columns),
                k: partial_sum * (shape.k() / self.depth),
            }
        };
        (0..facts.threads() / facts.native_lanes).map(share).collect()
    }
}
