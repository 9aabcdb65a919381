//! Atomics.

use super::barriers::{Semantics, scope};
use super::memory::{Direction, Place};
use super::types::PointerType;
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Atomic, Fenced, Ordering, Update};

/// An atomic that gives the old value.
const fn returning(name: &'static str, operands: &'static str, lower: LowerFn) -> OpDef {
    custom(name, operands, parse_returning, lower)
}

const fn combining(name: &'static str, lower: LowerFn) -> OpDef {
    returning(name, "pointer value", lower)
}

pub static OPS: &[OpDef] = &[
    combining("spirv.AtomicIAdd", |cx, op| combine(cx, op, Add)),
    combining("spirv.AtomicISub", |cx, op| combine(cx, op, Sub)),
    combining("spirv.AtomicAnd", |cx, op| combine(cx, op, And)),
    combining("spirv.AtomicOr", |cx, op| combine(cx, op, Or)),
    combining("spirv.AtomicXor", |cx, op| combine(cx, op, Xor)),
    combining("spirv.AtomicSMin", |cx, op| combine(cx, op, MinS)),
    combining("spirv.AtomicSMax", |cx, op| combine(cx, op, MaxS)),
    combining("spirv.AtomicUMin", |cx, op| combine(cx, op, MinU)),
    combining("spirv.AtomicUMax", |cx, op| combine(cx, op, MaxU)),
    combining("spirv.EXT.AtomicFAdd", |cx, op| combine(cx, op, FAdd)),
    combining("spirv.AtomicExchange", |cx, op| lower(cx, op, Update::Exchange)),
    returning("spirv.AtomicIIncrement", "pointer", |cx, op| combine(cx, op, Add)),
    returning("spirv.AtomicIDecrement", "pointer", |cx, op| combine(cx, op, Sub)),
    returning("spirv.AtomicLoad", "pointer", |cx, op| lower(cx, op, Update::Load)),
    returning("spirv.AtomicCompareExchange", "pointer value comparator", compare_exchange),
    returning("spirv.AtomicCompareExchangeWeak", "pointer value comparator", compare_exchange),
    op(
        "spirv.AtomicStore",
        "pointer value",
        "$memory_scope $semantics $pointer , $value : type($pointer)",
        |cx, op| lower(cx, op, Update::Store),
    ),
];

fn parse_returning(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    let format = match state.syntax.map(|syntax| syntax.groups().count()) {
        Some(1) => "$memory_scope $semantics $pointer : type($pointer)",
        Some(2) => "$memory_scope $semantics $pointer , $value : type($pointer)",
        _ => "$memory_scope $equal_semantics $unequal_semantics $pointer , $value , $comparator : type($pointer)",
    };
    p.format(state, format)?;
    let pointer = p.type_of(state.group("pointer")[0])?;
    let pointer = PointerType::of(&pointer).ok_or_else(|| Error::invalid("an atomic needs a pointer"))?;
    state.result_types.push(pointer.pointee.clone());
    Ok(())
}

fn combine(cx: &mut Lowering, op: &Operation, binary: Binary) -> Result<()> {
    op.require(op.result_type()?.scalar()?.is_float() == binary.is_float(), "cannot combine values of this type")?;
    lower(cx, op, Update::Combine(binary))
}

fn compare_exchange(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?.scalar()?;
    op.require(!ty.is_float(), "needs integers")?;
    lower(cx, op, Update::CompareExchange { expected: cx.operands(op).typed("comparator", ty)? })
}

/// An atomic orders the memory that it is in, besides that which its semantics name.
fn semantics(op: &Operation, name: &str, place: Place) -> Result<Semantics> {
    let mut semantics = Semantics::of(op, name)?;
    let is_generic = place.ty.storage_class == "Generic";
    semantics.fenced.workgroup |= is_generic || place.ty.space() == MemorySpace::Workgroup;
    semantics.fenced.global |= place.ty.space() == MemorySpace::Global;
    Ok(semantics)
}

fn lower(cx: &mut Lowering, op: &Operation, update: Update) -> Result<()> {
    let direction = if update == Update::Load { Direction::Read } else { Direction::Write };
    let place = Place::of(cx, op, "pointer", direction)?;
    let ty = place.ty.pointee.scalar()?;
    let is_word = matches!(ty.bits(), 8 | 16 | 32 | 64) && place.ty.pointee.scalar_count() == Some(1);
    op.require(is_word && !place.is_computed(), "needs a pointer to a number in memory")?;
    op.require(op.results.iter().all(|result| result.ty == *place.ty.pointee), "gives what its pointer points to")?;
    let value = match op.operands.get(1) {
        Some(&value) => cx.operands(op).typed(value, ty)?,
        // An increment or a decrement. A load takes only the type.
        None => cx.b.constant(ty, 1),
    };
    let scope = scope(op, "memory_scope")?;
    let atomic = Atomic::new(place.pointer.access(None), update, value, Ordering::Relaxed, scope);

    let old = if let Update::CompareExchange { expected } = update {
        let if_equal = semantics(op, "equal_semantics", place)?;
        let if_unequal = semantics(op, "unequal_semantics", place)?;
        if_equal.release_half().fence(&mut cx.b, scope);
        let old = cx.b.atomic(atomic);
        let is_equal = cx.b.compare(Compare::Eq, old, expected);
        control::branch(cx, is_equal, |cx, is_equal| {
            let semantics = if is_equal { if_equal } else { if_unequal };
            semantics.acquire_half().fence(&mut cx.b, scope);
            Ok(Vec::new())
        })?;
        old
    } else {
        ordered(&mut cx.b, atomic, semantics(op, "semantics", place)?)
    };
    if update == Update::Store { cx.set_results(op, &[]) } else { cx.set_result(op, old) }
}

/// An atomic that orders less than all memory is a relaxed atomic between two fences.
fn ordered(b: &mut Builder, atomic: Atomic, semantics: Semantics) -> Value {
    if semantics.fenced == Fenced::ALL {
        return b.atomic(Atomic { ordering: semantics.ordering(), ..atomic });
    }
    semantics.release_half().fence(b, atomic.scope);
    let old = b.atomic(atomic);
    semantics.acquire_half().fence(b, atomic.scope);
    old
}
