//! `mma.sync`, and the moves of its tiles.

use super::instruction::Instruction;
use crate::dialects::hardware::{lanes, ldmatrix, packed, with_constants};
use crate::dialects::nvvm::matrix::{MmaSync, shape_in};
use crate::dialects::prelude::*;
use crate::dialects::scalars::{I16, I32};
use Binary::*;

/// Refuses any tiles but those of 8×8 numbers of 16 bits.
fn require_plain_tiles(it: &Instruction) -> Result<()> {
    if it.has("m8n8") && it.has("b16") { Ok(()) } else { Err(it.unsupported()) }
}

pub fn load(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    require_plain_tiles(it)?;
    let rows = it.pointer(cx, 0, it.names_shared())?;
    let halves = ldmatrix::load_elements(cx, it.op, rows, it.result_count as i64, it.has("trans"), I16)?;
    Ok(packed::reinterpret_bits(&mut cx.b, &halves, I32))
}

pub fn store(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    require_plain_tiles(it)?;
    let rows = it.pointer(cx, 0, it.names_shared())?;
    let halves = packed::reinterpret_bits(&mut cx.b, it.values(1)?, I16);
    ldmatrix::store(cx, it.op, rows, &halves, it.has("trans")).map(|()| Vec::new())
}

/// `movmatrix`. Lane `4 r + c / 2` holds the element at row `r` and column `c`.
pub fn transpose(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    require_plain_tiles(it)?;
    let b = &mut cx.b;
    let register = it.read(b, 0, I32)?;
    b.effect(ir::Op::SubgroupSync { whole: true });
    let lane = b.lane_id();
    let first_row = with_constants(b, lane, &[(And, 3), (Mul, 8)]);
    let pair = b.with_constant(ShrU, lane, 3);
    let first = b.add(first_row, pair);
    let is_upper = b.bits(lane, 2, ir::Type::BOOL);
    let halves = [0, 4].map(|step| {
        let source = b.with_constant(Add, first, step);
        let word = lanes::read(b, register, source);
        let [lower, upper] = [0, 16].map(|position| b.bits(word, position, I16));
        b.select(is_upper, upper, lower)
    });
    Ok(vec![b.concat(&halves, I32)])
}

pub fn multiply(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let [result, a, b, c] = it.types()?;
    let shape =
        it.parts.iter().find_map(|part| shape_in(part)).filter(|_| result == c).ok_or_else(|| it.unsupported())?;
    let mut elements = |position, ty| it.values(position).map(|values| packed::reinterpret_bits(&mut cx.b, values, ty));
    let mut operands = [elements(0, a.scalar)?, elements(1, b.scalar)?, elements(2, c.scalar)?];
    // An immediate has more bits than the register that it stands for.
    if it.values(2)?.iter().any(|&value| cx.b.type_of(value).bits() > c.scalar.arithmetic().bits()) {
        let registers: Vec<Value> = it.values(2)?.iter().map(|&value| cx.b.bits(value, 0, I32)).collect();
        operands[2] = packed::reinterpret_bits(&mut cx.b, &registers, c.scalar);
    }
    let sums =
        MmaSync { shape, signed: [a.signed, b.signed], saturates: it.has("satfinite") }.run(cx, it.op, operands)?;
    Ok(packed::reinterpret_bits(&mut cx.b, &sums, c.scalar.arithmetic()))
}
