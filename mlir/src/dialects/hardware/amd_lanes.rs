//! AMD's fixed moves between lanes: DPP, swizzles and permutations. A *row* is 16 lanes.

use super::{check_target, check_target_feature, lanes, with_constants};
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
    pub bound_ctrl: bool,
}

impl Dpp {
    /// Lowers an op whose first two operands are the old value and the source.
    pub fn lower(&self, cx: &mut Lowering, op: &Operation) -> Result<()> {
        let old = cx.operands(op).elements(0)?;
        let source = cx.operands(op).elements(1)?;
        let lane = cx.b.lane_id();
        let (from, exists) = self.source(cx, op, lane)?;
        let b = &mut cx.b;
        let is_enabled = match self.enabled_lanes() {
            -1 => b.bool(true),
            bits => {
                let bits = b.index(bits);
                lanes::is_in(b, bits, lane)
            }
        };
        let mut moved = Values::new();
        for (&old, &value) in old.iter().zip(source.iter()) {
            let fallback = if self.bound_ctrl { b.constant(b.type_of(old), 0) } else { old };
            let fetched = fetch(b, value, from, fallback);
            let new = b.select(exists, fetched, fallback);
            moved.push(b.select(is_enabled, new, old));
        }
        cx.set_result(op, moved)
    }

    /// A bit for each lane that both masks let write its result. A *bank* is four lanes of a row.
    fn enabled_lanes(&self) -> i64 {
        let mut bits = 0;
        for lane in 0..64 {
            let row_bit = self.row_mask >> (lane / 16) & 1;
            let bank_bit = self.bank_mask >> (lane % 16 / 4) & 1;
            bits |= (row_bit & bank_bit) << lane;
        }
        bits
    }

    /// The lane that `lane` reads, and whether there is one.
    fn source(&self, cx: &mut Lowering, op: &Operation, lane: Value) -> Result<(Value, Value)> {
        match self.control {
            0x130..=0x13F | 0x142 | 0x143 => check_target_feature(cx, op, Chips::GFX9, "a move across rows"),
            0x160..=0x16F => check_target_feature(cx, op, Chips::RDNA, "`row_xmask`"),
            _ => check_target(cx, op, Chips::AMD),
        }
        let b = &mut cx.b;
        let amount = self.control & 15;
        let shifted = |b: &mut Builder, by: i64, within: i64| {
            let position = with_constants(b, lane, &[(And, within - 1), (Add, by)]);
            let end = b.index(within);
            (b.with_constant(Add, lane, by), b.compare(Compare::LtU, position, end))
        };
        let in_row = |b: &mut Builder, position_in_row: Value| {
            let row = b.with_constant(And, lane, !15);
            b.or(row, position_in_row)
        };
        let from_lane = |b: &mut Builder, first: i64, source: Value| {
            let first = b.index(first);
            let reached = b.compare(Compare::LeU, first, lane);
            b.select(reached, source, lane)
        };
        let source = match self.control {
            // `quad_perm`.
            0..=0xFF => quad(b, lane, self.control),
            // `row_shl`, `row_shr`, `wave_shl` and `wave_shr`.
            0x101..=0x10F => return Ok(shifted(b, amount, 16)),
            0x111..=0x11F => return Ok(shifted(b, -amount, 16)),
            0x130 => return Ok(shifted(b, 1, 64)),
            0x138 => return Ok(shifted(b, -1, 64)),
            // `row_ror`, `wave_rol` and `wave_ror`.
            0x121..=0x12F => {
                let position_in_row = with_constants(b, lane, &[(Add, 16 - amount), (And, 15)]);
                in_row(b, position_in_row)
            }
            0x134 => with_constants(b, lane, &[(Add, 1), (And, 63)]),
            0x13C => with_constants(b, lane, &[(Add, 63), (And, 63)]),
            // `row_mirror` and `row_half_mirror`.
            0x140 => b.with_constant(Xor, lane, 15),
            0x141 => b.with_constant(Xor, lane, 7),
            // `row_bcast:15` and `row_bcast:31`.
            0x142 => {
                let end_of_previous_row = with_constants(b, lane, &[(And, !15), (Sub, 1)]);
                from_lane(b, 16, end_of_previous_row)
            }
            0x143 => {
                let end_of_second_row = b.index(31);
                from_lane(b, 32, end_of_second_row)
            }
            // `row_share` and `row_xmask`.
            0x150..=0x15F => with_constants(b, lane, &[(And, !15), (Or, amount)]),
            0x160..=0x16F => b.with_constant(Xor, lane, amount),
            code => return Err(op.invalid(format!("has the unknown control code {code:#x}"))),
        };
        Ok((source, b.bool(true)))
    }
}

/// Reads `value` from `lane`. Chips differ in what a read of an inactive lane returns, so that counts as undefined.
fn fetch(b: &mut Builder, value: Value, lane: Value, fallback: Value) -> Value {
    let (other, found) = b.shuffle(value, lane);
    let chosen = b.select(found, other, fallback);
    let missing = b.not(found);
    b.taint(chosen, missing, Cause::InactiveLane)
}

/// The source of `lane` within its quad of four. `selectors` has two bits for each lane of a quad.
fn quad(b: &mut Builder, lane: Value, selectors: i64) -> Value {
    let selectors = b.index(selectors);
    let position = with_constants(b, lane, &[(And, 3), (Mul, 2)]);
    let selector = b.binary(ShrU, selectors, position);
    let first = b.with_constant(And, lane, !3);
    let position_in_quad = b.with_constant(And, selector, 3);
    b.or(first, position_in_quad)
}

/// Lowers `ds_swizzle` of the op's first operand.
pub fn swizzle(cx: &mut Lowering, op: &Operation, pattern: i64) -> Result<()> {
    check_target(cx, op, Chips::AMD);
    let values = cx.operands(op).elements(0)?;
    let lane = cx.b.lane_id();
    let [and, or, xor] = [0, 5, 10].map(|position| pattern >> position & 31);
    let source = match pattern {
        0..=0x7FFF => with_constants(&mut cx.b, lane, &[(And, and | 32), (Or, or), (Xor, xor)]),
        0x8000..=0xBFFF => quad(&mut cx.b, lane, pattern & 0xFF),
        _ => return Err(op.unsupported("in its rotate and FFT modes")),
    };
    lanes::set_result_from_lane(cx, op, &values, source)
}

/// This lane's counterpart in the neighbouring group of `width` lanes.
pub fn swap_partner(cx: &mut Lowering, op: &Operation, width: i64) -> Value {
    check_target(cx, op, if width == 16 { ROW_SWAPS } else { Chips::only(Cdna4) });
    let lane = cx.b.lane_id();
    cx.b.with_constant(Xor, lane, width)
}

/// The lane at `position_in_row` in this lane's row, or with `cross` in the other row of the pair.
pub fn lane_in_row(b: &mut Builder, position_in_row: Value, cross: bool) -> Value {
    let lane = b.lane_id();
    let position_in_row = b.resize(position_in_row, ir::Type::I64, false);
    let row = with_constants(b, lane, &[(And, !15), (Xor, i64::from(cross) * 16)]);
    let position_in_row = b.with_constant(And, position_in_row, 15);
    b.or(row, position_in_row)
}

/// The source lane of a `permlane16`, whose third and fourth operands hold four bits for each lane of a row.
pub fn selected_in_row(cx: &mut Lowering, op: &Operation, cross: bool) -> Result<Value> {
    check_target(cx, op, Chips::RDNA);
    let selectors = [cx.operands(op).typed(2, ir::Type::I32)?, cx.operands(op).typed(3, ir::Type::I32)?];
    let selectors = cx.b.concat(&selectors, ir::Type::I64);
    let lane = cx.b.lane_id();
    let shift = with_constants(&mut cx.b, lane, &[(And, 15), (Mul, 4)]);
    let position = cx.b.binary(ShrU, selectors, shift);
    Ok(lane_in_row(&mut cx.b, position, cross))
}
