//! How the inner dimensions of an operand map to its matrix. IREE calls this a tile swizzle.

use crate::dialects::iree_intrinsic::{Axis, Intrinsic, Role};
use crate::lower::vector::{positions, row_major};
use crate::syntax::{Attr, Operation};
use warpcheck_ir::Result;

/// What a [`TileDim`] runs across once the tile is distributed. These are IREE's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DimKind {
    /// The registers of one lane, within one instruction.
    Internal,
    CrossThread,
    CrossIntrinsic,
}

/// A factor of an axis. A step along it is `stride` steps along the axis.
#[derive(Clone, Copy, Debug)]
pub struct TileDim {
    pub axis: Axis,
    pub size: i64,
    pub stride: i64,
    pub kind: DimKind,
}

/// The dimensions of a tile, outermost in memory first.
#[derive(Clone, Debug, Default)]
pub struct Tile(pub Vec<TileDim>);

const LARGEST_COUNT: i64 = 256;

impl Tile {
    /// One intrinsic's matrix in row-major order.
    pub fn plain(intrinsic: &Intrinsic, role: Role) -> Tile {
        let dim = |&axis| TileDim { axis, size: intrinsic.size(axis), stride: 1, kind: DimKind::CrossThread };
        Tile(intrinsic.axes(role).iter().map(dim).collect())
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
            let intrinsics = count(format!("intrinsics_{letter}"))?;
            tile.expand(axis, intrinsics, DimKind::CrossIntrinsic);
            if intrinsics > 1 && interleaves {
                let innermost_thread = tile.0.iter().rposition(|dim| dim.kind == DimKind::CrossThread).unwrap_or(0);
                tile.0[..=innermost_thread].rotate_left(1);
            }
        }
        for &(axis, letter) in repeated {
            tile.expand(axis, count(format!("subgroups_{letter}"))?, DimKind::CrossThread);
        }
        if listed("unswizzled_operands") {
            tile.0 = tile.row_major().into_iter().map(|position| tile.0[position]).collect();
        }
        Ok(tile)
    }

    /// One intrinsic's matrix with the elements of each lane together.
    fn of_lanes(intrinsic: &Intrinsic, role: Role) -> Tile {
        let mut layouts: Vec<_> =
            intrinsic.axes(role).iter().map(|&axis| (axis, intrinsic.axis_layout(role, axis))).collect();
        layouts.sort_by_key(|&(axis, _)| axis as u8);
        let mut by_stride = layouts.clone();
        by_stride.sort_by_key(|(_, layout)| layout.stride);
        let mut tile = Tile::default();
        // From the innermost dimension outwards.
        for (axis, layout) in layouts.iter().rev() {
            tile.expand(*axis, layout.element, DimKind::Internal);
        }
        for (axis, layout) in &by_stride {
            tile.expand(*axis, layout.thread, DimKind::CrossThread);
        }
        for (axis, layout) in &layouts {
            tile.expand(*axis, layout.outer, DimKind::Internal);
        }
        tile
    }

    /// Repeats the tile `size` times along `axis`, as a new outermost dimension.
    fn expand(&mut self, axis: Axis, size: i64, kind: DimKind) {
        if size > 1 {
            self.0.insert(0, TileDim { axis, size, stride: self.size(axis), kind });
        }
    }

    pub fn size(&self, axis: Axis) -> i64 {
        self.0.iter().filter(|dim| dim.axis == axis).map(|dim| dim.size).product()
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|dim| dim.size as usize).product()
    }

    pub fn shape(&self) -> Vec<i64> {
        self.0.iter().map(|dim| dim.size).collect()
    }

    /// The positions of the dimensions, in the order that makes the tile a row-major matrix with its axes sorted.
    pub fn row_major(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.0.len()).collect();
        order.sort_by_key(|&position| (self.0[position].axis as u8, -self.0[position].stride));
        order
    }

    /// The part that one thread holds.
    pub fn of_one_thread(&self, intrinsic: &Intrinsic, role: Role) -> Tile {
        if self.0.iter().all(|dim| dim.kind == DimKind::CrossThread) {
            let size = intrinsic.elements_per_lane(role).into();
            return Tile(vec![TileDim { axis: Axis::K, size, stride: 1, kind: DimKind::Internal }]);
        }
        Tile(self.0.iter().copied().filter(|dim| dim.kind != DimKind::CrossThread).collect())
    }

    /// How many instructions a thread's tile takes along `axis`.
    pub fn instructions(&self, axis: Axis) -> i64 {
        let dim = self.0.iter().find(|dim| dim.axis == axis && dim.kind == DimKind::CrossIntrinsic);
        dim.map_or(1, |dim| dim.size)
    }

    /// The positions in a thread's tile of the registers of the instruction that has these numbers along M, N and K.
    pub fn registers(&self, numbers: [i64; 3]) -> Vec<usize> {
        let mut shape = self.shape();
        let mut start = 0;
        let strides = row_major(&shape);
        for (position, dim) in self.0.iter().enumerate().filter(|(_, dim)| dim.kind == DimKind::CrossIntrinsic) {
            start += numbers[dim.axis as usize - Axis::M as usize] * strides[position];
            shape[position] = 1;
        }
        positions(&shape, start, &strides)
    }
}
