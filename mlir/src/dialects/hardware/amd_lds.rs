//! AMD's transfers from and to workgroup memory (LDS) that a subgroup makes together.

use super::address::{advance, pointer_from_lane};
use super::{check_target, check_target_feature, lanes, packed, swizzle, with_constants};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Chips, Generation, Op};

/// Lowers gfx950's transposing read of numbers of `bits`. Each of 16 lanes provides the address of 8 bytes. Those
/// form rows of 16 numbers, and each lane gets one column.
pub fn load_columns(cx: &mut Lowering, op: &Operation, source: Pointer, bits: u32) -> Result<()> {
    check_target(cx, op, Chips::only(Generation::Cdna4));
    if !matches!(bits, 8 | 16) {
        return Err(op.unsupported(format!("on numbers of {bits} bits")));
    }
    let ty = op.result_type()?.scalar().ok().filter(|ty| ty.bits() == bits).unwrap_or(ir::Type::Int(bits as u8));
    let b = &mut cx.b;
    let per_lane = i64::from(64 / bits);
    source.check_alignment(b, 8, None);
    b.effect(Op::Request { access: source.access(None), bytes: 8, writes: false });
    b.effect(Op::SubgroupSync { whole: true });
    let lane = b.lane_id();
    let first = b.with_constant(And, lane, !15);
    let part = with_constants(b, lane, &[(And, 15), (DivU, per_lane)]);
    let top = b.add(first, part);
    let within = with_constants(b, lane, &[(And, per_lane - 1), (Mul, ty.bytes().into())]);
    let mut column = Vec::new();
    for row in 0..per_lane {
        let provider = b.with_constant(Add, top, row * 16 / per_lane);
        let start = pointer_from_lane(b, source, provider);
        let address = advance(b, start, within);
        column.extend(b.load(address.access(None), ty, 1));
    }
    // The subgroup reads as one, so no lane's later store can overtake another lane's read.
    b.effect(Op::SubgroupSync { whole: true });
    packed::set_packed_result(cx, op, &column)
}

/// Lowers AMD's copy of `bytes` from each lane's `source` to consecutive slots from the first lane's `target` on.
pub fn gather(
    cx: &mut Lowering,
    op: &Operation,
    [source, target]: [Pointer; 2],
    bytes: i64,
    asynchronous: bool,
) -> Result<()> {
    let is_wide = match bytes {
        1 | 2 | 4 => false,
        12 | 16 => true,
        _ => return Err(op.invalid(format!("cannot copy {bytes} bytes for each lane"))),
    };
    let chips =
        if is_wide { Chips::only(Generation::Cdna4) } else { Chips::between(Generation::Vega, Generation::Rdna2) };
    let slot = if is_wide { 16 } else { 4 };
    let ty = ir::Type::Int(bytes.min(4) as u8 * 8);
    let count = bytes as usize / ty.bytes() as usize;
    check_target_feature(cx, op, chips, &format!("a copy of {bytes} bytes to workgroup memory"));
    let b = &mut cx.b;
    let words: Values = b.load(source.access(None), ty, count).iter().map(|&value| b.widen(value, false)).collect();
    let lane = b.lane_id();
    let first = lanes::first_active(b);
    let start = pointer_from_lane(b, target, first);
    let within = b.with_constant(Mul, lane, slot);
    let address = advance(b, start, within);
    let address = swizzle::logical(cx, address);
    cx.b.store_with(address.access(None), &words, asynchronous);
    cx.b.effect(Op::SubgroupSync { whole: false });
    Ok(())
}
