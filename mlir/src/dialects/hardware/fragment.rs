//! Matrices that a subgroup holds in a layout that is not stated. Here they are tiles of a chip's instruction.

use super::matrix::prepare;
use super::transfer::advance;
use crate::dialects::prelude::*;
use ir::matrix::{Family, Input, Instruction, Operand, Position, Signature};
use ir::{Op, Type};

/// The form of one operand.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub operand: Operand,
    pub rows: u32,
    pub columns: u32,
    pub element: Type,
    pub signed: bool,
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
        // Laid out as 32-bit numbers, a fragment lies the same way whatever its type.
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
        Ok(Fragment { operand, rows, columns, element, signed: true, tile })
    }

    /// How many elements a lane holds.
    pub fn held(&self) -> usize {
        (self.rows * self.columns / self.tile.lanes) as usize
    }

    /// The address of each of the lane's elements, in a matrix whose rows, or else columns, are `stride` bytes apart.
    fn places(&self, b: &mut Builder, start: Pointer, stride: Value, by_columns: bool) -> Vec<Pointer> {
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
            let set = super::steps(b, lane, &[(Binary::ShrU, bit.into()), (Binary::And, 1)]);
            let step = distance(b, row, column);
            let moved = b.mul(set, step);
            first = advance(b, first, moved);
        }
        let (tile_rows, tile_columns) = self.tile.shape(self.operand);
        let each = self.tile.elements(self.operand);
        let place = |i: u32| {
            let tile = i / each;
            let across = self.columns / tile_columns;
            let Position { row, column, .. } = self.tile.position(self.operand, 0, i % each);
            let moved = distance(b, tile / across * tile_rows + row, tile % across * tile_columns + column);
            advance(b, first, moved)
        };
        (0..self.held() as u32).map(place).collect()
    }

    pub fn load(&self, b: &mut Builder, start: Pointer, stride: Value, by_columns: bool) -> Vec<Value> {
        b.effect(Op::SubgroupSync { whole: true });
        let places = self.places(b, start, stride, by_columns);
        places.iter().map(|place| b.load(place.access(None), self.element, 1)[0]).collect()
    }

    pub fn store(&self, b: &mut Builder, start: Pointer, stride: Value, by_columns: bool, values: &[Value]) {
        b.effect(Op::SubgroupSync { whole: true });
        for (place, &value) in self.places(b, start, stride, by_columns).iter().zip(values) {
            b.store(place.access(None), &[value]);
        }
        b.effect(Op::SubgroupSync { whole: true });
    }
}

/// `a * b + c`, given the form and the lane's elements of each.
pub fn multiply(cx: &mut Lowering, op: &Operation, [a, b, c]: [(Fragment, &[Value]); 3]) -> Result<Vec<Value>> {
    let shapes_agree = (a.0.rows, a.0.columns, b.0.columns) == (c.0.rows, b.0.rows, c.0.columns);
    let roles = [a, b, c].map(|(form, _)| form.operand) == [Operand::A, Operand::B, Operand::C];
    let filled = [a, b, c].iter().all(|(form, values)| form.held() == values.len());
    op.require(shapes_agree && roles && filled, "needs an A, a B and a C whose shapes agree")?;
    let input = match Input::of(a.0.element, b.0.element) {
        Some(Input::F32) if a.0.tile.family == Family::MmaSync => Input::Tf32,
        input => input.ok_or_else(|| op.invalid("cannot multiply numbers of these types"))?,
    };
    let signature =
        Signature { family: a.0.tile.family, shape: [0; 3], blocks: 1, input, output: c.0.element, sparse: false };
    let tile = Instruction {
        rounding: signature.instruction(cx.execution.subgroup_size, cx.execution.target).rounding,
        ..a.0.tile
    };
    let [left, right] = [a, b].map(|(form, values)| prepare(&mut cx.b, values, input, form.signed));
    let [each_a, each_b, each_c] = [Operand::A, Operand::B, Operand::C].map(|operand| tile.elements(operand) as usize);
    let pairs = left.chunks(each_a).flat_map(|row| right.chunks(each_b).map(move |column| (row, column)));
    Ok(pairs.zip(c.1.chunks(each_c)).flat_map(|((row, column), sums)| cx.b.matrix(tile, row, column, sums)).collect())
}
