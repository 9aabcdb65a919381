//! WMMA-style fragments, whose layout over lanes is unspecified. warpcheck lays them out as tiles of a real instruction.

use super::address::advance;
use super::matrix::prepare;
use crate::dialects::prelude::*;
use ir::matrix::{Family, Input, Instruction, Operand, Position, Signature};
use ir::{Op, Type};

/// The type of a fragment.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub operand: Operand,
    pub rows: u32,
    pub columns: u32,
    pub element: Type,
    pub signed: bool,
    /// Whether a product takes only the TF32 part of an `f32`, where the layout is that of NVIDIA's instructions.
    pub truncates_f32: bool,
    tile: Instruction,
}

impl Fragment {
    pub fn new(cx: &Lowering, op: &Operation, operand: Operand, shape: [i64; 2], element: Type) -> Result<Fragment> {
        let [rows, columns] =
            shape.map(|size| u32::try_from(size).ok().filter(|size| (1..=256).contains(size)).unwrap_or(1));
        let (family, m, n) = match cx.execution.subgroup_size {
            32 => (Family::MmaSync, if rows % 16 == 0 { 16 } else { 8 }, 8),
            _ => (Family::Mfma, 16, 16),
        };
        let k = if operand == Operand::A { columns } else { rows };
        // Using the layout of 32-bit inputs for every type lets elementwise conversions keep each element in its lane.
        let signature =
            Signature { family, shape: [m, n, k], blocks: 1, input: Input::Tf32, output: element, sparse: false };
        let tile = signature.instruction(cx.execution.subgroup_size, cx.execution.target);
        let (tile_rows, tile_columns) = tile.shape(operand);
        if tile.lanes != cx.execution.subgroup_size
            || rows % tile_rows != 0
            || columns % tile_columns != 0
            || k % 4 != 0
        {
            let [rows, columns] = shape;
            return Err(
                op.unsupported(format!("on a {rows}x{columns} matrix in subgroups of {}", cx.execution.subgroup_size))
            );
        }
        Ok(Fragment { operand, rows, columns, element, signed: true, truncates_f32: true, tile })
    }

    /// How many elements a lane holds.
    pub fn elements_per_lane(&self) -> usize {
        (self.rows * self.columns / self.tile.lanes) as usize
    }

    /// The address of each of the lane's elements, in a matrix whose rows, or else columns, are `stride` bytes apart.
    fn addresses(&self, b: &mut Builder, start: Pointer, stride: Value, by_columns: bool) -> Vec<Pointer> {
        let distance = |b: &mut Builder, row: u32, column: u32| {
            let (major, minor) = if by_columns { (column, row) } else { (row, column) };
            let across = b.with_constant(Binary::Mul, stride, major.into());
            b.with_constant(Binary::Add, across, (minor * self.element.bytes()).into())
        };
        // Each bit of the lane's number moves its elements by a fixed distance.
        let lane = b.lane_id();
        let mut first = start;
        for bit in 0..self.tile.lanes.ilog2() {
            let Position { row, column, .. } = self.tile.position(self.operand, 1 << bit, 0);
            let set = super::with_constants(b, lane, &[(Binary::ShrU, bit.into()), (Binary::And, 1)]);
            let step = distance(b, row, column);
            let moved = b.mul(set, step);
            first = advance(b, first, moved);
        }
        let (tile_rows, tile_columns) = self.tile.shape(self.operand);
        let per_tile = self.tile.elements(self.operand);
        let tiles_across = self.columns / tile_columns;
        let mut addresses = Vec::new();
        for i in 0..self.elements_per_lane() as u32 {
            let tile = i / per_tile;
            let Position { row, column, .. } = self.tile.position(self.operand, 0, i % per_tile);
            let bytes = distance(b, tile / tiles_across * tile_rows + row, tile % tiles_across * tile_columns + column);
            addresses.push(advance(b, first, bytes));
        }
        addresses
    }

    /// NVIDIA's `wmma` needs each row, or column, to start at a multiple of 16 bytes, or of a smaller fragment's size.
    pub fn check_wmma_alignment(&self, b: &mut Builder, start: Pointer, stride: Value) {
        let own_bytes = self.elements_per_lane() as u64 * u64::from(self.element.bytes());
        let bytes = 1 << own_bytes.clamp(1, 16).ilog2();
        start.check_alignment(b, bytes, None);
        start.advanced(b, stride).check_alignment(b, bytes, None);
    }

    pub fn load(&self, b: &mut Builder, start: Pointer, stride: Value, by_columns: bool) -> Vec<Value> {
        b.effect(Op::SubgroupSync { whole: true });
        let addresses = self.addresses(b, start, stride, by_columns);
        addresses.iter().map(|address| b.load(address.access(None), self.element, 1)[0]).collect()
    }

    pub fn store(&self, b: &mut Builder, start: Pointer, stride: Value, by_columns: bool, values: &[Value]) {
        b.effect(Op::SubgroupSync { whole: true });
        for (address, &value) in self.addresses(b, start, stride, by_columns).iter().zip(values) {
            b.store(address.access(None), &[value]);
        }
        b.effect(Op::SubgroupSync { whole: true });
    }
}

/// `a * b + c`, given the type and the lane's elements of each.
pub fn multiply(cx: &mut Lowering, op: &Operation, operands: [(Fragment, &[Value]); 3]) -> Result<Vec<Value>> {
    let [(a, a_values), (b, b_values), (c, c_values)] = operands;
    let shapes_agree = a.rows == c.rows && a.columns == b.rows && b.columns == c.columns;
    let roles_agree = a.operand == Operand::A && b.operand == Operand::B && c.operand == Operand::C;
    let counts_agree = operands.iter().all(|(fragment, values)| fragment.elements_per_lane() == values.len());
    op.require(shapes_agree && roles_agree && counts_agree, "needs an A, a B and a C whose shapes agree")?;
    let input = match Input::of(a.element, b.element) {
        Some(Input::F32) if a.tile.family == Family::MmaSync && a.truncates_f32 => Input::Tf32,
        input => input.ok_or_else(|| op.invalid("cannot multiply numbers of these types"))?,
    };
    // The layout is the fragments' own, and the rounding is that of the real types.
    let signature =
        Signature { family: a.tile.family, shape: [0; 3], blocks: 1, input, output: c.element, sparse: false };
    let rounding = signature.instruction(cx.execution.subgroup_size, cx.execution.target).rounding;
    let tile = Instruction { rounding, ..a.tile };
    let a_values = prepare(&mut cx.b, a_values, input, a.signed);
    let b_values = prepare(&mut cx.b, b_values, input, b.signed);
    let per_tile = |operand| tile.elements(operand) as usize;
    let mut c_tiles = c_values.chunks(per_tile(Operand::C));
    let mut sums = Vec::new();
    for a_tile in a_values.chunks(per_tile(Operand::A)) {
        for (b_tile, c_tile) in b_values.chunks(per_tile(Operand::B)).zip(&mut c_tiles) {
            sums.extend(cx.b.matrix(tile, a_tile, b_tile, c_tile));
        }
    }
    Ok(sums)
}
