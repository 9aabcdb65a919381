//! Numbers that share a register, and the conversions that pack and unpack small floats.

use super::{amd_mode, check_target_format};
use crate::dialects::prelude::*;
use crate::syntax::OperandRef;

/// Reads the bits of `values`, the first lowest, as numbers of type `to`. Bits that fill no number are dropped.
pub fn reinterpret_bits(b: &mut Builder, values: &[Value], to: ir::Type) -> Vec<Value> {
    let mut numbers = Vec::new();
    let mut parts = Vec::new();
    let mut filled = 0;
    for &value in values {
        let width = b.type_of(value).bits();
        let mut used = 0;
        while used < width {
            let taken = (width - used).min(to.bits() - filled);
            parts.push(b.bits(value, used, if taken == to.bits() { to } else { ir::Type::Int(taken as u8) }));
            used += taken;
            filled = (filled + taken) % to.bits();
            if filled == 0 {
                numbers.push(b.concat(&std::mem::take(&mut parts), to));
            }
        }
    }
    numbers
}

/// An operand's bits as numbers of type `to`.
pub fn unpack(cx: &mut Lowering, op: &Operation, which: impl OperandRef, to: ir::Type) -> Result<Vec<Value>> {
    let val = cx.operands(op).get(which)?;
    Ok(reinterpret_bits(&mut cx.b, &val.ir_values(), to))
}

/// Sets the op's result, which is a number, a vector or a struct of those, to the bits of `values`.
pub fn set_packed_result(cx: &mut Lowering, op: &Operation, values: &[Value]) -> Result<()> {
    let template = constant::zero(cx, op.result_type()?)?;
    let slots = template.ir_values();
    let wrong_size = || op.invalid("has a result of the wrong size");
    let element = cx.b.type_of(*slots.first().ok_or_else(wrong_size)?);
    let packed = reinterpret_bits(&mut cx.b, values, element);
    if packed.len() != slots.len() {
        return Err(wrong_size());
    }
    cx.set_results(op, &Val::rebuild(&[template], &packed))
}

/// Widens group number `index` of `small` into the op's result, whose length is that of a group.
pub fn extend(cx: &mut Lowering, op: &Operation, small: &[Value], index: i64, scale: Option<Value>) -> Result<()> {
    let (to, count) = match op.result_type()?.scalar()? {
        // Triton declares a pair of `f32` so.
        ir::Type::I64 if !op.result_type()?.is_vector() => (ir::Type::F32, 2),
        element => (element, cx.budget.scalar_count(op.result_type()?)?),
    };
    op.require((0..8).contains(&index) && to.is_float(), "has an index or a result that does not fit")?;
    let mut wide = Vec::new();
    for at in (0..count).map(|i| index as usize * count + i) {
        let value = small.get(at).copied().unwrap_or_else(|| cx.b.poison(to));
        check_target_format(cx, op, cx.b.type_of(value));
        wide.push(convert(cx, value, to, scale.map(|scale| (Binary::FMul, scale))));
    }
    set_packed_result(cx, op, &wide)
}

/// Rounds `wide` into group number `index` of `small`, and makes that the op's result.
pub fn truncate(
    cx: &mut Lowering,
    op: &Operation,
    wide: &[Value],
    mut small: Vec<Value>,
    index: i64,
    scale: Option<Value>,
) -> Result<()> {
    let group = usize::try_from(index).ok().and_then(|index| small.chunks_exact_mut(wide.len().max(1)).nth(index));
    let group = group.ok_or_else(|| op.invalid("has an index past its result"))?;
    for (slot, &value) in group.iter_mut().zip(wide) {
        let to = cx.b.type_of(*slot);
        check_target_format(cx, op, to);
        *slot = convert(cx, value, to, scale.map(|scale| (Binary::FDiv, scale)));
    }
    set_packed_result(cx, op, &small)
}

/// Only the exponent of an `f32` scale counts.
fn convert(cx: &mut Lowering, value: Value, to: ir::Type, scaling: Option<(Binary, Value)>) -> Value {
    let b = &mut cx.b;
    let mut wide = b.resize(value, ir::Type::F32, true);
    if let Some((op, scale)) = scaling {
        let exponent = b.bits(scale, 23, ir::Type::Float(ir::Float::F8E8M0FNU));
        wide = b.keeping_denormals(|b| {
            let power = b.widen(exponent, false);
            b.binary(op, wide, power)
        });
    }
    let wide = amd_mode::before_rounding(cx, wide, to);
    cx.b.resize(wide, to, true)
}
