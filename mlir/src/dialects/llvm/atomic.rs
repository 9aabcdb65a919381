//! Atomics and fences.

use super::memory::{accessed_pointer, load_value, memory_image};
use super::memory_order::{MemoryOrder, atomic_per_scalar};
use crate::dialects::prelude::*;
use ir::{Fenced, Op, Update};

const KINDS: &[&str] = &[
    "xchg",
    "add",
    "sub",
    "_and",
    "nand",
    "_or",
    "_xor",
    "max",
    "min",
    "umax",
    "umin",
    "fadd",
    "fsub",
    "fmax",
    "fmin",
    "uinc_wrap",
    "udec_wrap",
    "usub_cond",
    "usub_sat",
    "fmaximum",
    "fminimum",
];

/// The scalars that an operand is in memory.
fn operand(cx: &mut Lowering, op: &Operation, name: &str) -> Result<Vec<Value>> {
    let mut runs = memory_image(cx, &cx.operands(op).get(name)?, cx.operands(op).type_of(name)?)?;
    if runs.len() != 1 {
        return Err(cx.operands(op).mistyped(name, "a number, a vector or a pointer"));
    }
    Ok(runs.remove(0).values)
}

/// Undoes [`operand`]: turns `scalars` into a value of the type of the operand `value`.
fn as_value(cx: &mut Lowering, op: &Operation, pointer: Pointer, scalars: &Values) -> Result<Val> {
    load_value(cx, pointer, cx.operands(op).type_of("value")?, &|_, _, _, _| scalars.clone())
}

pub fn read_modify_write(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = accessed_pointer(cx, op, cx.operands(op).type_of("value")?)?;
    let values = operand(cx, op, "value")?;
    let order = MemoryOrder::required(op)?;
    let kind = op.enum_case("bin_op", KINDS)?;
    let old = update(cx, op, pointer, order, kind, &values)?;
    let old = as_value(cx, op, pointer, &old)?;
    cx.set_result(op, old)
}

/// The `atomicrmw` of this `kind` on each of `values`, which are consecutive in memory. Returns the old values.
pub fn update(
    cx: &mut Lowering,
    op: &Operation,
    pointer: Pointer,
    order: MemoryOrder,
    kind: &str,
    values: &[Value],
) -> Result<Values> {
    let suits_type = kind == "xchg" || kind.starts_with('f') == cx.b.type_of(values[0]).is_float();
    op.require(suits_type, "has a kind that does not fit its type")?;
    let update = match kind {
        "xchg" => Some(Update::Exchange),
        _ => binary_op(kind).map(Update::Combine),
    };
    match (update, values) {
        (Some(update), _) => Ok(atomic_per_scalar(&mut cx.b, pointer, update, values, order)),
        (None, &[value]) => compare_exchange_loop(cx, pointer, order, value, kind),
        _ => Err(op.unsupported(format!("with `{kind}` on a vector"))),
    }
}

fn binary_op(kind: &str) -> Option<Binary> {
    Some(match kind {
        "add" => Binary::Add,
        "sub" => Binary::Sub,
        "_and" => Binary::And,
        "_or" => Binary::Or,
        "_xor" => Binary::Xor,
        "max" => Binary::MaxS,
        "min" => Binary::MinS,
        "umax" => Binary::MaxU,
        "umin" => Binary::MinU,
        "fadd" => Binary::FAdd,
        "fsub" => Binary::FSub,
        "fmax" => Binary::MaxNum,
        "fmin" => Binary::MinNum,
        "fmaximum" => Binary::Maximum,
        "fminimum" => Binary::Minimum,
        _ => return None,
    })
}

/// The new value in memory, for a kind that is no single binary op.
fn updated(b: &mut Builder, kind: &str, old: Value, value: Value) -> Value {
    let zero = b.constant(b.type_of(old), 0);
    let below = b.compare(Compare::LtU, old, value);
    let both = b.and(old, value);
    let difference = b.sub(old, value);
    let more = b.with_constant(Binary::Add, old, 1);
    let less = b.with_constant(Binary::Add, old, -1);
    match kind {
        "nand" => b.not(both),
        "uinc_wrap" => b.select(below, more, zero),
        "udec_wrap" => b.binary(Binary::MinU, less, value),
        "usub_cond" => b.select(below, old, difference),
        _ => b.select(below, zero, difference),
    }
}

/// Tries a compare-exchange until it succeeds.
fn compare_exchange_loop(
    cx: &mut Lowering,
    pointer: Pointer,
    order: MemoryOrder,
    value: Value,
    kind: &str,
) -> Result<Values> {
    let attempt = |cx: &mut Lowering, guess: Vec<Val>| {
        let expected = Val::flatten(&guess)[0];
        let new = updated(&mut cx.b, kind, expected, value);
        let old = atomic_per_scalar(&mut cx.b, pointer, Update::CompareExchange { expected }, &[new], order)[0];
        Ok((cx.b.compare(Compare::Ne, old, expected), vec![old.into()]))
    };
    let guess = cx.b.constant(cx.b.type_of(value), 0);
    let old = control::while_loop(cx, &[guess.into()], attempt, |_, old| Ok(old.to_vec()))?;
    Ok(Val::flatten(&old).into())
}

pub fn compare_exchange(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = accessed_pointer(cx, op, cx.operands(op).type_of("value")?)?;
    let order = MemoryOrder::required(op)?;
    let (&[expected], &[value]) = (&operand(cx, op, "expected")?[..], &operand(cx, op, "value")?[..]) else {
        return Err(op.invalid("needs an integer or a pointer"));
    };
    let ty = cx.b.type_of(value);
    op.require(ty == cx.b.type_of(expected) && !ty.is_float(), "needs two integers or pointers of one type")?;
    let old = atomic_per_scalar(&mut cx.b, pointer, Update::CompareExchange { expected }, &[value], order);
    let succeeded = cx.b.compare(Compare::Eq, old[0], expected);
    let old = as_value(cx, op, pointer, &old)?;
    cx.set_result(op, Val::Aggregate([old, succeeded.into()].into()))
}

/// AMD's tags narrow a fence to the memory that they name. Any other tag only lets the optimiser do more.
pub fn fence(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let MemoryOrder { ordering, scope, .. } = MemoryOrder::required(op)?;
    let tags = op.attr("llvm.mmra").map_or(&[][..], |tags| tags.array().unwrap_or(std::slice::from_ref(tags)));
    let names = |memory: &str| {
        let texts = tags.iter().filter_map(Attr::parametric).map(|tag| &tag.text);
        texts.filter(|text| text.contains("\"amdgpu-") && text.contains("-as\"")).any(|text| text.contains(memory))
    };
    let named = Fenced { workgroup: names("\"local\""), global: names("\"global\"") };
    cx.b.effect(Op::Fence { ordering, scope, fenced: if named == Fenced::NONE { Fenced::ALL } else { named } });
    Ok(())
}
