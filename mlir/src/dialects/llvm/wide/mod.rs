//! LLVM's ops on integers of more than 64 bits.

mod integer;
mod intrinsics;

pub use integer::Wide;
pub use intrinsics::intrinsic;

use crate::dialects::arith::Flags;
use crate::dialects::hardware::packed::set_packed_result;
use crate::dialects::prelude::*;
use Binary::*;
use ir::Cause;

/// A division takes time and code quadratic in the width.
const WIDEST: u32 = 1 << 12;

/// The width of `ty`, if it is such an integer.
pub fn width(ty: &Type) -> Option<u32> {
    if let &TypeKind::Int(bits @ 65..=WIDEST, _) = ty.kind() { Some(bits) } else { None }
}

pub fn binary(cx: &mut Lowering, op: &Operation, binary: Binary) -> Result<()> {
    let x = Wide::operand(cx, op, 0)?;
    let y = Wide::operand(cx, op, 1)?;
    op.require(x.bits == y.bits, "needs operands of one type")?;
    let b = &mut cx.b;
    let mut result = x.apply(b, binary, &y);
    let flags = Flags::of(op);
    for (signed, cause) in flags.wraps().filter(|_| matches!(binary, Add | Sub | Mul | Shl)) {
        let overflows = x.overflows(b, binary, &y, &result, signed);
        result = result.tainted(b, overflows, cause);
    }
    if flags.exact && matches!(binary, DivS | DivU | ShrS | ShrU) {
        let inverse = if matches!(binary, DivS | DivU) { Mul } else { Shl };
        let is_inexact = result.apply(b, inverse, &y).differs(b, &x);
        result = result.tainted(b, is_inexact, Cause::Inexact);
    }
    if flags.disjoint && binary == Or {
        let overlaps = x.apply(b, And, &y).is_nonzero(b);
        result = result.tainted(b, overlaps, Cause::ExcludedOperand);
    }
    if matches!(binary, Shl | ShrS | ShrU) {
        let widest = b.index((x.bits - 1).into());
        let is_overwide = x.with_limbs(b, vec![widest]).is_less(b, &y, false);
        result = result.tainted(b, is_overwide, Cause::OverwideShift);
    }
    result.set_as_result(cx, op)
}

pub fn compare(cx: &mut Lowering, op: &Operation, predicate: &str) -> Result<()> {
    let x = Wide::operand(cx, op, 0)?;
    let y = Wide::operand(cx, op, 1)?;
    op.require(x.bits == y.bits, "needs operands of one type")?;
    let b = &mut cx.b;
    let signed = predicate.starts_with('s');
    let test = match predicate {
        "eq" | "ne" => x.differs(b, &y),
        "slt" | "ult" | "sge" | "uge" => x.is_less(b, &y, signed),
        _ => y.is_less(b, &x, signed),
    };
    let is_negated = matches!(predicate, "eq" | "sge" | "uge" | "sle" | "ule");
    let mut holds = if is_negated { b.not(test) } else { test };
    if op.flag("samesign") {
        let [x_sign, y_sign] = [x, y].map(|operand| operand.is_negative(b));
        let signs_differ = b.binary(Xor, x_sign, y_sign);
        holds = b.taint(holds, signs_differ, Cause::ExcludedOperand);
    }
    cx.set_result(op, holds)
}

/// An extension or a truncation.
pub fn resize(cx: &mut Lowering, op: &Operation, signed: bool) -> Result<()> {
    let &TypeKind::Int(bits @ ..=WIDEST, _) = op.result_type()?.kind() else {
        return Err(op.unsupported("between a wide integer and this type"));
    };
    let x = Wide::operand(cx, op, 0)?;
    let b = &mut cx.b;
    let flags = Flags::of(op);
    let mut result = x.resized(b, bits, signed);
    for (signed, _) in flags.wraps().filter(|_| bits < x.bits) {
        let is_changed = result.resized(b, x.bits, signed).differs(b, &x);
        result = result.tainted(b, is_changed, Cause::Truncated);
    }
    if flags.non_negative {
        let is_negative = x.is_negative(b);
        result = result.tainted(b, is_negative, Cause::ExcludedOperand);
    }
    result.set_as_result(cx, op)
}

pub fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let parts = match width(cx.operands(op).type_of(0)?) {
        Some(_) => Wide::operand(cx, op, 0)?.parts(&mut cx.b),
        None => cx.operands(op).elements(0)?.to_vec(),
    };
    match width(op.result_type()?) {
        Some(bits) => Wide::from_parts(&mut cx.b, bits, &parts).set_as_result(cx, op),
        None => set_packed_result(cx, op, &parts),
    }
}

/// Whether the op's first operand or its result is a wide integer.
pub fn is_involved(cx: &Lowering, op: &Operation) -> bool {
    [cx.operands(op).type_of(0), op.result_type()].into_iter().flatten().any(|ty| width(ty).is_some())
}
