//! Masked loads and stores, gathers and scatters.

use crate::dialects::llvm::attributes::argument_alignment;
use crate::dialects::llvm::memory::is_packed;
use crate::dialects::llvm::pointer::pointers;
use crate::dialects::prelude::*;
use crate::dialects::vector;

/// How the elements of a masked access are addressed.
#[derive(Clone, Copy)]
pub enum MaskedAddressing {
    Consecutive,
    /// The enabled ones are consecutive.
    Compressed,
    /// Each has a pointer.
    Scattered,
}

/// The access of each lane of a `ty`. The mask is the operand after the pointer.
fn accesses(
    cx: &mut Lowering,
    op: &Operation,
    at: usize,
    addressing: MaskedAddressing,
    ty: &Type,
) -> Result<Vec<ir::Access>> {
    let mask = Vector::mask(cx, op, at + 1, ty.shape())?;
    let scalar = ty.scalar()?;
    if is_packed(scalar) {
        return Err(op.unsupported(format!("on elements of `{scalar}`")));
    }
    let holds = mask.scalars(cx)?;
    let mut pointers = pointers(cx, op, at)?;
    let stated = alignment::stated(op)?.or(argument_alignment(op, at)).unwrap_or(1);
    if let MaskedAddressing::Scattered = addressing {
        for (pointer, &holds) in pointers.iter().zip(&*holds) {
            pointer.check_alignment(&mut cx.b, stated, Some(holds));
        }
    } else {
        let any_holds = holds.iter().copied().reduce(|any, holds| cx.b.or(any, holds));
        pointers[0].check_alignment(&mut cx.b, stated, any_holds);
    }
    let numbers = match addressing {
        MaskedAddressing::Consecutive => Some((0..holds.len() as i64).map(|lane| cx.b.index(lane)).collect()),
        MaskedAddressing::Compressed => Some(vector::memory::prefix_counts(cx, op, at + 1)?.scalars(cx)?),
        MaskedAddressing::Scattered => None,
    };
    if let Some(numbers) = numbers {
        let first = pointers[0];
        let address = |&number| {
            let bytes = cx.b.with_constant(Binary::Mul, number, scalar.bytes().into());
            first.advanced(&mut cx.b, bytes)
        };
        pointers = numbers.iter().map(address).collect();
    }
    op.require(pointers.len() == holds.len(), "needs a pointer for each lane")?;
    Ok(pointers.iter().zip(&*holds).map(|(pointer, &holds)| pointer.access(Some(holds))).collect())
}

pub fn load(cx: &mut Lowering, op: &Operation, addressing: MaskedAddressing) -> Result<()> {
    let ty = op.result_type()?;
    let accesses = accesses(cx, op, 0, addressing, ty)?;
    let scalar = ty.scalar()?;
    let other = if op.operands.len() > 2 { cx.operands(op).get(2)? } else { constant::poison(cx, ty)? };
    op.require(other.has_type(&cx.b, ty), "needs a passthru of its result's type")?;
    let lane = |(access, other): (ir::Access, Value)| {
        let value = cx.b.load(access, scalar, 1)[0];
        access.mask.map_or(value, |holds| cx.b.select(holds, value, other))
    };
    let values: Vec<_> = accesses.into_iter().zip(other.ir_values()).map(lane).collect();
    cx.set_result(op, values)
}

pub fn store(cx: &mut Lowering, op: &Operation, addressing: MaskedAddressing) -> Result<()> {
    let values = cx.operands(op).elements(0)?;
    let accesses = accesses(cx, op, 1, addressing, cx.operands(op).type_of(0)?)?;
    for (access, &value) in accesses.into_iter().zip(&*values) {
        cx.b.store(access, &[value]);
    }
    Ok(())
}
