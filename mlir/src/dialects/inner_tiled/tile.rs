//! The order in which the inner dimensions of an operand hold its matrix.

use super::intrinsic::{Axis, Intrinsic, Role};
use crate::lower::vector::{positions, row_major};
use crate::syntax::{Attr, Operation};
use warpcheck_ir::Result;

/// What tells apart the values of a [`Digit`] once the tile is spread over threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Register,
    Thread,
    Instruction,
}

/// A factor of an axis. A step along it is `weight` steps along the axis.
#[derive(Clone, Copy, Debug)]
pub struct Digit {
    pub axis: Axis,
    pub size: i64,
    pub weight: i64,
    pub holder: Holder,
}

/// The digits of a tile, outermost in memory first.
#[derive(Clone, Debug, Default)]
pub struct Tile(pub Vec<Digit>);

const LARGEST_COUNT: i64 = 256;

impl Tile {
    /// One intrinsic's matrix in row-major order.
    pub fn plain(intrinsic: &Intrinsic, role: Role) -> Tile {
        let digit = |&axis| Digit { axis, size: intrinsic.size(axis), weight: 1, holder: Holder::Thread };
        Tile(intrinsic.axes(role).iter().map(digit).collect())
    }

    /// The matrices of several intrinsics, in the order in which threads read them, as the data-tiled `kind` says.
    /// Until IREE stated which operands interleave, inputs did so along K: `older` asks for that.
    pub fn data_tiled(op: &Operation, kind: &Attr, intrinsic: &Intrinsic, number: usize, older: bool) -> Result<Tile> {
        let role = intrinsic.roles()[number];
        let count = |key: String| match kind.get(&key).map_or(Some(1), Attr::int) {
            Some(count @ 1..=LARGEST_COUNT) => Ok(count),
            _ => Err(op.invalid(format!("needs `{key}` to lie between 1 and {LARGEST_COUNT}"))),
        };
        let listed = |key: &str| kind.get(key).and_then(Attr::ints).is_some_and(|list| list.contains(&(number as i64)));
        let repeated = [(Axis::K, 'k'), (Axis::N, 'n'), (Axis::M, 'm')];
        let repeated = repeated.iter().filter(|(axis, _)| intrinsic.axes(role).contains(axis));

        let mut tile = Tile::of_lanes(intrinsic, role);
        for &(axis, letter) in repeated.clone() {
            let interleaves = listed(&format!("operands_interleaving_intrinsics_{letter}")) || older && axis == Axis::K;
            if tile.wrap(axis, count(format!("intrinsics_{letter}"))?, Holder::Instruction) && interleaves {
                let innermost_thread = tile.0.iter().rposition(|digit| digit.holder == Holder::Thread).unwrap_or(0);
                tile.0[..=innermost_thread].rotate_left(1);
            }
        }
        for &(axis, letter) in repeated {
            tile.wrap(axis, count(format!("subgroups_{letter}"))?, Holder::Thread);
        }
        if listed("unswizzled_operands") {
            tile.0 = tile.row_major().into_iter().map(|position| tile.0[position]).collect();
        }
        Ok(tile)
    }

    /// One intrinsic's matrix with the elements of each lane together.
    fn of_lanes(intrinsic: &Intrinsic, role: Role) -> Tile {
        let mut spreads: Vec<_> =
            intrinsic.axes(role).iter().map(|&axis| (axis, intrinsic.spread(role, axis))).collect();
        spreads.sort_by_key(|&(axis, _)| axis as u8);
        let mut by_stride = spreads.clone();
        by_stride.sort_by_key(|(_, spread)| spread.stride);
        let mut tile = Tile::default();
        let elements = spreads.iter().rev().map(|(axis, spread)| (*axis, spread.element, Holder::Register));
        let threads = by_stride.iter().map(|(axis, spread)| (*axis, spread.thread, Holder::Thread));
        let outers = spreads.iter().map(|(axis, spread)| (*axis, spread.outer, Holder::Register));
        for (axis, size, holder) in elements.chain(threads).chain(outers) {
            tile.wrap(axis, size, holder);
        }
        tile
    }

    /// Repeats the tile `size` times along `axis`. Says whether that changed it.
    fn wrap(&mut self, axis: Axis, size: i64, holder: Holder) -> bool {
        if size > 1 {
            self.0.insert(0, Digit { axis, size, weight: self.size(axis), holder });
        }
        size > 1
    }

    pub fn size(&self, axis: Axis) -> i64 {
        self.0.iter().filter(|digit| digit.axis == axis).map(|digit| digit.size).product()
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|digit| digit.size as usize).product()
    }

    pub fn shape(&self) -> Vec<i64> {
        self.0.iter().map(|digit| digit.size).collect()
    }

    /// The positions of the digits, in the order that makes the tile a row-major matrix with its axes sorted.
    pub fn row_major(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.0.len()).collect();
        order.sort_by_key(|&position| (self.0[position].axis as u8, -self.0[position].weight));
        order
    }

    /// The part that one thread holds.
    pub fn of_one_thread(&self, intrinsic: &Intrinsic, role: Role) -> Tile {
        if self.0.iter().all(|digit| digit.holder == Holder::Thread) {
            let size = intrinsic.held(role).into();
            return Tile(vec![Digit { axis: Axis::K, size, weight: 1, holder: Holder::Register }]);
        }
        Tile(self.0.iter().copied().filter(|digit| digit.holder != Holder::Thread).collect())
    }

    /// How many instructions a thread's tile takes along `axis`.
    pub fn instructions(&self, axis: Axis) -> i64 {
        let digit = self.0.iter().find(|digit| (digit.axis, digit.holder) == (axis, Holder::Instruction));
        digit.map_or(1, |digit| digit.size)
    }

    /// The positions in a thread's tile of the registers of the instruction that has these numbers along M, N and K.
    pub fn registers(&self, numbers: [i64; 3]) -> Vec<usize> {
        let mut shape = self.shape();
        let mut start = 0;
        let strides = row_major(&shape);
        for (dim, digit) in self.0.iter().enumerate().filter(|(_, digit)| digit.holder == Holder::Instruction) {
            start += numbers[digit.axis as usize - Axis::M as usize] * strides[dim];
            shape[dim] = 1;
        }
        positions(&shape, start, &strides)
    }
}
