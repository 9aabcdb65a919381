//! Atomics and fences.

use super::memory::{accessed_pointer, load_value, memory_image};
use crate::dialects::prelude::*;
use warpcheck_ir::{Atomic, Fenced, Op, Ordering, Scope, Update};

/// In the order of the enumeration's values, of which 3 is not used.
const ORDERINGS: &[&str] = &["not_atomic", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"];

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

#[derive(Clone, Copy)]
pub struct MemoryOrder {
    ordering: Ordering,
    /// That of a compare-exchange that fails.
    failure_ordering: Ordering,
    scope: Scope,
    /// Whether it orders only the address space that it accesses, as AMD's `one-as` scopes do.
    is_for_one_space: bool,
}

impl MemoryOrder {
    /// A volatile access is never removed, and chips do not tear it, so two of them do not race. It orders nothing.
    pub const VOLATILE: MemoryOrder = MemoryOrder {
        ordering: Ordering::Relaxed,
        failure_ordering: Ordering::Relaxed,
        scope: Scope::Device,
        is_for_one_space: false,
    };

    /// The order of an atomic that has one ordering, for all memory.
    pub fn new(ordering: Ordering, scope: Scope) -> MemoryOrder {
        MemoryOrder { ordering, failure_ordering: ordering, scope, is_for_one_space: false }
    }

    /// How a load or a store is ordered, if it is atomic, or is volatile and may be seen by another thread.
    pub fn of_access(b: &Builder, op: &Operation, pointer: Pointer) -> Result<Option<MemoryOrder>> {
        let is_volatile = op.flag("volatile") && b.space_of(pointer.buffer) != Some(ir::Space::Private);
        Ok(MemoryOrder::of(op)?.or(is_volatile.then_some(MemoryOrder::VOLATILE)))
    }

    /// How an op is ordered, if it is atomic.
    fn of(op: &Operation) -> Result<Option<MemoryOrder>> {
        // Custom form has each ordering as a bare keyword, and generic form as a number.
        let keywords = op.attributes.0.iter().map(|(name, _)| &**name);
        let mut stated: Vec<_> = keywords.filter(|name| ORDERINGS.contains(name)).collect();
        for name in ["ordering", "success_ordering", "failure_ordering"] {
            if op.attr(name).is_some() {
                stated.push(op.enum_case(name, ORDERINGS)?);
            }
        }
        stated.retain(|&word| word != "not_atomic");
        let (Some(first), Some(last)) = (stated.first(), stated.last()) else { return Ok(None) };
        let [ordering, failure_ordering] = [*first, *last].map(|word| match word {
            "acq_rel" | "seq_cst" => Ordering::AcquireRelease,
            "acquire" => Ordering::Acquire,
            "release" => Ordering::Release,
            _ => Ordering::Relaxed,
        });
        let scope = op.optional_attr("syncscope", Attr::text)?.unwrap_or_default();
        let is_for_one_space = scope.ends_with("one-as");
        let scope = match scope.trim_end_matches("one-as").trim_end_matches('-') {
            "singlethread" => Scope::Thread,
            "wavefront" => Scope::Subgroup,
            "workgroup" | "block" => Scope::Workgroup,
            "" | "system" | "agent" | "device" | "cluster" => Scope::Device,
            _ => return Err(op.unsupported(format!("with the scope \"{scope}\""))),
        };
        Ok(Some(MemoryOrder { ordering, failure_ordering, scope, is_for_one_space }))
    }

    fn required(op: &Operation) -> Result<MemoryOrder> {
        MemoryOrder::of(op)?.ok_or_else(|| op.invalid("needs an ordering"))
    }
}

/// One atomic for each of `values`, which are consecutive in memory. Returns the old values.
pub fn for_each_scalar(
    b: &mut Builder,
    mut pointer: Pointer,
    update: Update,
    values: &[Value],
    order: MemoryOrder,
) -> Values {
    let MemoryOrder { ordering, failure_ordering, scope, is_for_one_space } = order;
    let is_shared = pointer.space == MemorySpace::Workgroup || b.space_of(pointer.buffer) == Some(ir::Space::Workgroup);
    let own_space = if is_shared { Fenced::WORKGROUP } else { Fenced::GLOBAL };
    let fenced = if is_for_one_space { own_space } else { Fenced::ALL };
    let mut old = Values::new();
    for &value in values {
        let access = pointer.access(None);
        let size = b.index(b.type_of(value).bytes().into());
        pointer = pointer.advanced(b, size);
        old.push(b.atomic(Atomic { access, update, value, ordering, failure_ordering, scope, fenced }));
    }
    old
}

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
        (Some(update), _) => Ok(for_each_scalar(&mut cx.b, pointer, update, values, order)),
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
        let old = for_each_scalar(&mut cx.b, pointer, Update::CompareExchange { expected }, &[new], order)[0];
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
    let old = for_each_scalar(&mut cx.b, pointer, Update::CompareExchange { expected }, &[value], order);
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
