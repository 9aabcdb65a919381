//! Matrix products. Both factors go through workgroup memory, and the accumulator stays in its registers.

use super::exchange::{self, Mapping, Placed, Staged};
use super::tile::{Tile, bit_field, team_of};
use crate::dialects::hardware::matrix::prepare;
use crate::dialects::prelude::*;
use crate::lower::team::Team;
use ir::matrix::{Family, Input, Instruction, Rounding};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The columns of a block of [`Family::Columns`].
const BLOCK_COLUMNS: i64 = 16;
/// The least and the most rows, as powers of two, that the simulator's fast product takes.
const ROW_BITS: Range<u32> = 2..4;
/// The terms of one instruction.
const MAX_DEPTH: i64 = 16;

/// `a * b + c`, on the last two dimensions of each.
pub struct Product {
    pub a: Tile,
    pub b: Tile,
    pub c: Tile,
    /// Whether `f32` factors lose their low 13 bits.
    pub is_tf32: bool,
}

/// A product whose factors are in workgroup memory.
struct StagedProduct {
    team: Team,
    /// The rows of one batch, the columns, and the terms of a sum.
    m: i64,
    n: i64,
    k: i64,
    /// The rows of all batches.
    rows: i64,
    /// The bits of a row's number that tell the rows of one instruction apart. They come from the register's number.
    own_row_bits: Range<u32>,
    /// A is stored `k` by `k`, with [`StagedProduct::own_row_bits`] lowest, so that an instruction's rows lie together.
    a: Staged,
    b: Staged,
}

impl Product {
    pub fn run(self, cx: &mut Lowering, op: &Operation) -> Result<Tile> {
        let team = team_of(cx, op)?;
        let Product { a, b, c, is_tf32 } = self;
        let mismatch = || op.invalid("has operands whose shapes do not fit");
        let [batch @ .., m, n] = &c.shape[..] else { return Err(mismatch()) };
        let k = *a.shape.last().ok_or_else(mismatch)?;
        let are_numbers = [&a, &b, &c].iter().all(|tile| tile.planes.len() == 1);
        if a.shape != [batch, &[*m, k]].concat() || b.shape != [batch, &[k, *n]].concat() || !are_numbers {
            return Err(mismatch());
        }
        let [left, right, output] = [&a, &b, &c].map(|tile| cx.b.type_of(tile.planes[0][0]));
        op.require([left, right].iter().all(|ty| ty.is_float() == output.is_float()), "mixes floats and integers")?;
        if output == ir::Type::I64 {
            return Err(op.unsupported("with sums of type i64"));
        }
        let mut widened = |tile: &Tile| -> Vec<Value> {
            tile.planes[0].iter().map(|&value| cx.b.resize(value, output.arithmetic(), true)).collect()
        };
        let [mut a_values, mut b_values, sums] = [&a, &b, &c].map(&mut widened);
        if is_tf32 && [left, right, output] == [ir::Type::F32; 3] {
            a_values = prepare(&mut cx.b, &a_values, Input::Tf32, true);
            b_values = prepare(&mut cx.b, &b_values, Input::Tf32, true);
        }

        let first_own = team.threads.ilog2().saturating_sub(n.ilog2()).min(m.ilog2());
        let own_row_bits = first_own..m.ilog2().min(first_own + ROW_BITS.end);
        let rows = c.count() / n;
        let k_bits = k.ilog2();
        let row_order = row_order(rows, &own_row_bits).map(|bit| bit + k_bits);
        let factors = [
            Placed { registers: &a_values, places: Mapping::of_bits(row_order.chain(0..k_bits)) },
            Placed { registers: &b_values, places: Mapping::of_bits(0..b.count().ilog2()) },
        ];
        let arrays = exchange::stage_placed(cx, team, &factors)?;
        let staged = StagedProduct { team, m: *m, n: *n, k, rows, own_row_bits, a: arrays[0], b: arrays[1] };
        cx.reserve(sums.len() * k as usize / 4)?;
        let sums = if *n >= BLOCK_COLUMNS && cx.execution.subgroup_size >= BLOCK_COLUMNS as u32 {
            staged.by_instructions(&mut cx.b, sums, cx.execution.subgroup_size, left.bits().max(right.bits()))
        } else {
            staged.term_by_term(&mut cx.b, &sums)
        };
        Ok(Tile::of_numbers(&c.shape, sums.into_iter().map(|sum| cx.b.resize(sum, output, true)).collect()))
    }
}

/// The bits of a row's number in the order in which A is stored.
fn row_order(rows: i64, own: &Range<u32>) -> impl Iterator<Item = u32> + use<> {
    own.clone().chain(0..own.start).chain(own.end..rows.ilog2())
}

impl StagedProduct {
    /// From a position of the result to where its row of A begins.
    fn a_mapping(&self) -> Mapping {
        Mapping::of_bits(row_order(self.rows, &self.own_row_bits).map(|bit| bit + self.n.ilog2()))
    }

    /// From a position of the result to where its column of B begins.
    fn b_mapping(&self) -> Mapping {
        let mut mapping = Mapping::of_bits(0..self.n.ilog2());
        mapping.0.extend((0..self.k.ilog2()).map(|_| exchange::Bit::Fixed(false)));
        mapping.0.extend(((self.m * self.n).ilog2()..(self.rows * self.n).ilog2()).map(exchange::Bit::Of));
        mapping
    }

    fn by_instructions(&self, b: &mut Builder, mut sums: Vec<Value>, lanes: u32, input_bits: u32) -> Vec<Value> {
        let team = self.team;
        let own_rows = 1 << self.own_row_bits.len();
        let depth = self.k.min(MAX_DEPTH);
        let instruction = Instruction {
            family: Family::Columns,
            m: (own_rows as u32).max(1 << ROW_BITS.start),
            n: BLOCK_COLUMNS as u32,
            k: depth as u32,
            blocks: lanes / BLOCK_COLUMNS as u32,
            lanes,
            input_bits,
            rounding: Rounding::Ieee,
        };
        let a_mapping = self.a_mapping();
        let b_mapping = self.b_mapping();
        let lane = team.lane(b);
        let own_row = bit_field(b, lane, 0..self.own_row_bits.len() as u32);
        let first_row = a_mapping.of_lane(b, team);
        let a_start = b.add(first_row, own_row);
        let b_start = b_mapping.of_lane(b, team);
        let between_rows = (self.n as usize / team.threads as usize).max(1);
        for first_k in (0..self.k).step_by(depth as usize) {
            let terms = first_k..first_k + depth;
            let mut a_registers = FxHashMap::default();
            let mut b_registers = FxHashMap::default();
            for first in (0..sums.len()).filter(|register| (register / between_rows).is_multiple_of(own_rows)) {
                let left: &Vec<Value> =
                    a_registers.entry(a_mapping.of_register(team, first)).or_insert_with_key(|offset| {
                        terms.clone().map(|k| self.a.read(b, a_start, offset + k * self.rows)).collect()
                    });
                let right: &Vec<Value> =
                    b_registers.entry(b_mapping.of_register(team, first)).or_insert_with_key(|offset| {
                        terms.clone().map(|k| self.b.read(b, b_start, offset + k * self.n)).collect()
                    });
                let register = |row: usize| first + row % own_rows * between_rows;
                let addends: Values = (0..instruction.m as usize).map(|row| sums[register(row)]).collect();
                for (row, sum) in b.matrix(instruction, left, right, &addends).into_iter().take(own_rows).enumerate() {
                    sums[register(row)] = sum;
                }
            }
        }
        sums
    }

    fn term_by_term(&self, b: &mut Builder, sums: &[Value]) -> Vec<Value> {
        let team = self.team;
        let a_mapping = self.a_mapping();
        let b_mapping = self.b_mapping();
        let range = [0, self.k, 1].map(|bound| b.int(ir::Type::I32, bound));
        let terms = b.begin_for(range, Compare::LtS, sums);
        let [a_start, b_start] = [(&a_mapping, self.rows), (&b_mapping, self.n)].map(|(mapping, stride)| {
            let first = mapping.of_lane(b, team);
            let distance = b.with_constant(Binary::Mul, terms.counter, stride);
            b.add(first, distance)
        });
        let mut next = Vec::new();
        for (register, &sum) in terms.carried.iter().enumerate() {
            let x = self.a.read(b, a_start, a_mapping.of_register(team, register));
            let y = self.b.read(b, b_start, b_mapping.of_register(team, register));
            next.push(if b.type_of(sum).is_float() {
                b.fma(x, y, sum)
            } else {
                let term = b.mul(x, y);
                b.add(sum, term)
            });
        }
        b.end_for(terms, &next)
    }
}

/// The precisions that split a factor into several terms come close to `f32`'s, and run as that.
pub fn dot(cx: &mut Lowering, op: &Operation) -> Result<()> {
    const PRECISIONS: [&str; 5] = ["tf32", "tf32x3", "ieee", "bf16x3", "bf16x6"];
    let is_tf32 = op.attr("inputPrecision").is_some() && op.enum_case("inputPrecision", &PRECISIONS)? == "tf32";
    let product = Product {
        a: Tile::operand(cx, op, "a")?,
        b: Tile::operand(cx, op, "b")?,
        c: Tile::operand(cx, op, "c")?,
        is_tf32,
    };
    product.run(cx, op)?.set_result(cx, op)
}
