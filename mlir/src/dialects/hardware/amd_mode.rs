//! AMD's MODE register. Of its bits, only FP16_OVFL is known, which makes conversions to 8-bit floats saturate.

use super::immediate;
use crate::dialects::arith::float_math;
use crate::dialects::prelude::*;
use ir::Type;

/// The operand of `s_setreg` that selects bit 23 of register 1, which is MODE.
const FP16_OVFL: i64 = 1 | 23 << 6;

/// The ops whose `f16` results the bit would clamp too.
const MAY_OVERFLOW: [&str; 8] =
    ["llvm.fadd", "llvm.fsub", "llvm.fmul", "llvm.fdiv", "llvm.intr.fma", "llvm.fptrunc", "llvm.sitofp", "llvm.uitofp"];

/// Present once the bit is set.
#[derive(Default)]
struct Saturates;

/// `llvm.amdgcn.s.setreg`.
pub fn set_register(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let sets_bit = immediate(cx, op, 0, "register")? == FP16_OVFL && immediate(cx, op, 1, "value")? == 1;
    if !sets_bit {
        return Err(op.unsupported("other than to set FP16_OVFL"));
    }
    let mut is_unconditional = false;
    let mut computes_halves = false;
    cx.tree.walk(&mut |other| {
        let entry_block = other.regions.first().and_then(|region| region.blocks.first());
        let holds_it = entry_block.is_some_and(|block| block.ops.iter().any(|it| it.span == op.span));
        is_unconditional |= holds_it && &*other.name == "llvm.func";
        let gives_half = other.result_type().and_then(|ty| ty.scalar()).is_ok_and(|ty| ty == Type::F16);
        computes_halves |= gives_half && MAY_OVERFLOW.contains(&&*other.name);
    });
    if !is_unconditional {
        return Err(op.unsupported("outside the first block of a function"));
    }
    if computes_halves {
        return Err(op.unsupported("in a module that computes in f16, whose results FP16_OVFL clamps"));
    }
    cx.dialect_state.get_or_default::<Saturates>();
    Ok(())
}

/// Clamps an `f32` that is about to be rounded to `to`, if FP16_OVFL applies to that format. An infinity is not clamped.
pub fn before_rounding(cx: &mut Lowering, value: Value, to: Type) -> Value {
    let Type::Float(format) = to else { return value };
    if format.bits() != 8 || cx.dialect_state.get::<Saturates>().is_none() {
        return value;
    }
    let b = &mut cx.b;
    let clamped = float_math::limit_magnitude(b, value, format.to_f64(format.largest()));
    let is_finite = float_math::is_finite(b, value);
    b.select(is_finite, clamped, value)
}
