//! OpenCL's built-in functions, where a module only declares them. Their names are mangled, and so give their types' signs.

mod floats;
mod integers;
mod sync;

pub use integers::integer_function;
pub use sync::fence;

use super::work_item::work_item;
use crate::dialects::arith::saturate::{clamped_integer, saturated_integer};
use crate::dialects::llvm::memory;
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Fenced, Op, Ordering, Scope};

/// Lowers a call of the function `mangled`, if it is a known built-in.
pub fn call(cx: &mut Lowering, op: &Operation, mangled: &str) -> Option<Result<()>> {
    let rest = mangled.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let (name, parameters) = rest.split_at_checked(length.parse().ok()?)?;
    let signed = is_signed(parameters);
    if name.starts_with("get_") {
        return work_item(cx, op, name);
    }
    if name == "atomic_work_item_fence" {
        return Some(fence(cx, op));
    }
    if let Some(kind) = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")) {
        return sync::atomic_function(cx, op, kind, signed).transpose();
    }
    let takes_floats = cx.operands(op).type_of(0usize).and_then(Type::scalar).is_ok_and(ir::Type::is_float);
    Some(match name {
        "barrier" | "work_group_barrier" => sync::barrier(cx, op),
        "mem_fence" | "read_mem_fence" | "write_mem_fence" => {
            cx.b.effect(Op::Fence { ordering: Ordering::AcquireRelease, scope: Scope::Workgroup, fenced: Fenced::ALL });
            Ok(())
        }
        "select" => select(cx, op),
        _ if let Some(kind) = name.strip_prefix("sub_group_") => {
            return sync::sub_group(cx, op, kind, signed).transpose();
        }
        _ if let Some(form) = name.strip_prefix("convert_") => convert(cx, op, form, signed),
        _ if name.starts_with("vload") || name.starts_with("vstore") => vector_access(cx, op, name),
        _ if takes_floats => {
            floats::float_function(name.trim_start_matches("native_").trim_start_matches("half_"))?(cx, op)
        }
        _ => return integer_function(cx, op, name, signed),
    })
}

/// Whether the first parameter's numbers are signed. Its mangling may start with a pointer, qualifiers and a vector's length.
fn is_signed(parameters: &str) -> bool {
    let without_qualifiers =
        parameters.replace("_Atomic", "").replace("CLglobal", "").replace("CLlocal", "").replace("Dv", "");
    !without_qualifiers.trim_start_matches(|c: char| !c.is_ascii_lowercase()).starts_with(['h', 't', 'j', 'm', 'y'])
}

/// A vector's condition is the top bit of each lane.
fn select(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let is_vector = op.result_type()?.is_vector();
    op.require(cx.operands(op).type_of(0)? == cx.operands(op).type_of(1)?, "needs two values of one type")?;
    lower_elementwise(cx, op, |b, [otherwise, then, condition]| {
        let top = b.type_of(condition).bits() - 1;
        let holds = if is_vector { b.bits(condition, top, ir::Type::BOOL) } else { b.is_nonzero(condition) };
        b.select(holds, then, otherwise)
    })
}

/// `form` is a type, and then `_sat` and a rounding mode if it has them.
fn convert(cx: &mut Lowering, op: &Operation, form: &str, signed: bool) -> Result<()> {
    let from = cx.operands(op).type_of(0)?.scalar()?;
    let to = op.result_type()?.scalar()?;
    let to_signed = !form.starts_with('u');
    let rounding = match form.rsplit_once("_rt").map(|(_, mode)| mode) {
        Some("e") => Unary::RoundEven,
        _ if to.is_float() && form.contains("_rt") => return Err(op.unsupported(format!("of `convert_{form}`"))),
        Some("p") => Unary::Ceil,
        Some("n") => Unary::Floor,
        _ => Unary::Trunc,
    };
    lower_elementwise(cx, op, |b, [x]| match (from.is_float(), to.is_float()) {
        (true, false) => {
            let whole = b.unary(rounding, x);
            saturated_integer(b, whole, to, to_signed)
        }
        (false, false) if form.contains("_sat") => clamped_integer(b, x, signed, to, to_signed),
        _ => b.resize(x, to, signed),
    })
}

/// `vloadN(index, pointer)` and `vstoreN(value, index, pointer)`, also with `_half` in memory.
fn vector_access(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    let is_load = name.starts_with("vload");
    let ty = if is_load { op.result_type()? } else { cx.operands(op).type_of(0)? };
    if name.contains("a_half") || name.contains("_rt") {
        return Err(op.unsupported(format!("of `{name}`")));
    }
    let stored = if name.contains("half") { ir::Type::F16 } else { ty.scalar()? };
    let count = cx.budget.scalar_count(ty)?;
    let index = memory::size(cx, op, usize::from(!is_load))?;
    let offset = cx.b.with_constant(Mul, index, count as i64 * i64::from(stored.bytes()));
    let pointer = cx.operands(op).pointer(1 + usize::from(!is_load))?.advanced(&mut cx.b, offset);
    pointer.check_alignment(&mut cx.b, stored.bytes().into(), None);
    if is_load {
        let scalar = ty.scalar()?;
        let loaded = cx.b.load(pointer.access(None), stored, count);
        let values: Vec<Value> = loaded.into_iter().map(|value| cx.b.resize(value, scalar, true)).collect();
        return cx.set_result(op, values);
    }
    let values: Vec<Value> =
        cx.operands(op).elements(0)?.iter().map(|&value| cx.b.resize(value, stored, true)).collect();
    cx.b.store(pointer.access(None), &values);
    Ok(())
}
