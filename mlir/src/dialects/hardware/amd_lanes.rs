//! AMD's fixed moves between lanes: DPP, swizzles and permutations. A *row* is 16 lanes.

use super::{available, available_as, lanes, steps};
use crate::dialects::prelude::*;
use Binary::*;
use ir::Generation::*;
use ir::{Cause, Chips};

const ROW_SWAPS: Chips = Chips::only(Cdna4).or(Chips::only(Gfx125));

pub struct Dpp {
    /// The instruction's code for which lane each one reads.
    pub control: i64,
    pub row_mask: i64,
    pub bank_mask: i64,
    /// Whether a lane that has no source gets 0, and not its old value.
    pub zeroes: bool,
}

impl Dpp {
    /// Lowers an op whose first two operands are the old value and the source.
    pub fn lower(&self, cx: &mut Lowering, op: &Operation) -> Result<()> {
        let old = cx.operands(op).elements(0)?;
        let source = cx.operands(op).elements(1)?;
        let lane = cx.b.lane_id();
        let (from, exists) = self.source(cx, op, lane)?;
        let b = &mut cx.b;
        let written =
            (0..64).filter(|lane| (self.row_mask >> (lane / 16)) & (self.bank_mask >> (lane % 16 / 4)) & 1 != 0);
        let written = match written.fold(0, |bits, lane| bits | 1i64 << lane) {
            -1 => b.bool(true),
            bits => {
                let bits = b.index(bits);
                lanes::is_in(b, bits, lane)
            }
        };
        let moved = old.iter().zip(source.iter()).map(|(&old, &value)| {
            let fallback = if self.zeroes { b.constant(b.type_of(old), 0) } else { old };
            let fetched = fetch(b, value, from, fallback);
            let new = b.select(exists, fetched, fallback);
            b.select(written, new, old)
        });
        let moved: Values = moved.collect();
        cx.set_result(op, moved)
    }

    /// The lane that `lane` reads, and whether there is one.
    fn source(&self, cx: &mut Lowering, op: &Operation, lane: Value) -> Result<(Value, Value)> {
        match self.control {
            0x130..=0x13F | 0x142 | 0x143 => available_as(cx, op, Chips::GFX9, "a move across rows"),
            0x160..=0x16F => available_as(cx, op, Chips::RDNA, "`row_xmask`"),
            _ => available(cx, op, Chips::AMD),
        }
        let b = &mut cx.b;
        let amount = self.control & 15;
        let shifted = |b: &mut Builder, by: i64, within: i64| {
            let place = steps(b, lane, &[(And, within - 1), (Add, by)]);
            let end = b.index(within);
            (b.with_constant(Add, lane, by), b.compare(Compare::LtU, place, end))
        };
        let in_row = |b: &mut Builder, place: Value| {
            let row = b.with_constant(And, lane, !15);
            b.or(row, place)
        };
        let from_lane = |b: &mut Builder, first: i64, source: Value| {
            let first = b.index(first);
            let reached = b.compare(Compare::LeU, first, lane);
            b.select(reached, source, lane)
        };
        let source = match self.control {
            0..=0xFF => quad(b, lane, self.control),
            0x101..=0x10F => return Ok(shifted(b, amount, 16)),
            0x111..=0x11F => return Ok(shifted(b, -amount, 16)),
            0x130 => return Ok(shifted(b, 1, 64)),
            0x138 => return Ok(shifted(b, -1, 64)),
            0x121..=0x12F => {
                let place = steps(b, lane, &[(Add, 16 - amount), (And, 15)]);
                in_row(b, place)
            }
            0x134 => steps(b, lane, &[(Add, 1), (And, 63)]),
            0x13C => steps(b, lane, &[(Add, 63), (And, 63)]),
            0x140 => b.with_constant(Xor, lane, 15),
            0x141 => b.with_constant(Xor, lane, 7),
            0x142 => {
                let end_of_previous_row = steps(b, lane, &[(And, !15), (Sub, 1)]);
                from_lane(b, 16, end_of_previous_row)
            }
            0x143 => {
                let end_of_second_row = b.index(31);
                from_lane(b, 32, end_of_second_row)
            }
            0x150..=0x15F => steps(b, lane, &[(And, !15), (Or, amount)]),
            0x160..=0x16F => b.with_constant(Xor, lane, amount),
            code => return Err(op.invalid(format!("has the unknown control code {code:#x}"))),
        };
        Ok((source, b.bool(true)))
    }
}

/// `value` as `lane` holds it. Chips differ in what an inactive lane gives, so `fallback` then counts as undefined.
fn fetch(b: &mut Builder, value: Value, lane: Value, fallback: Value) -> Value {
    let (other, found) = b.shuffle(value, lane);
    let chosen = b.select(found, other, fallback);
    let missing = b.not(found);
    b.taint(chosen, missing, Cause::InactiveLane)
}

/// The lane among its four that `selectors`, two bits for each, names for `lane`.
fn quad(b: &mut Builder, lane: Value, selectors: i64) -> Value {
    let selectors = b.index(selectors);
    let position = steps(b, lane, &[(And, 3), (Mul, 2)]);
    let selector = b.binary(ShrU, selectors, position);
    let first = b.with_constant(And, lane, !3);
    let place = b.with_constant(And, selector, 3);
    b.or(first, place)
}

/// Lowers `ds_swizzle` of the op's first operand.
pub fn swizzle(cx: &mut Lowering, op: &Operation, pattern: i64) -> Result<()> {
    available(cx, op, Chips::AMD);
    let values = cx.operands(op).elements(0)?;
    let lane = cx.b.lane_id();
    let [and, or, xor] = [0, 5, 10].map(|position| pattern >> position & 31);
    let source = match pattern {
        0..=0x7FFF => steps(&mut cx.b, lane, &[(And, and | 32), (Or, or), (Xor, xor)]),
        0x8000..=0xBFFF => quad(&mut cx.b, lane, pattern & 0xFF),
        _ => return Err(op.unsupported("in its rotate and FFT modes")),
    };
    lanes::give_from(cx, op, &values, source)
}

/// The lane that stands `width` away in the other one of a pair of rows or of halves.
pub fn swap_partner(cx: &mut Lowering, op: &Operation, width: i64) -> Value {
    available(cx, op, if width == 16 { ROW_SWAPS } else { Chips::only(Cdna4) });
    let lane = cx.b.lane_id();
    cx.b.with_constant(Xor, lane, width)
}

/// The lane at `place` in this lane's row, or with `cross` in the other row of the pair.
pub fn row_place(b: &mut Builder, place: Value, cross: bool) -> Value {
    let lane = b.lane_id();
    let place = b.resize(place, ir::Type::I64, false);
    let row = steps(b, lane, &[(And, !15), (Xor, i64::from(cross) * 16)]);
    let place = b.with_constant(And, place, 15);
    b.or(row, place)
}
