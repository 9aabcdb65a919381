//! The `builtin` and `ub` dialects.

use super::prelude::*;
use super::runtime::descriptor;

pub static OPS: &[OpDef] = &[
    declaration("builtin.module", "", "{ symbol }? region"),
    op("builtin.unrealized_conversion_cast", "inputs*", "{ $inputs : types($inputs) }? to types(result)", conversion),
    op("ub.poison", "", "{ $value }? : type(result)", poison),
];

/// Lowers an op whose results are its operands.
pub fn forward(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.set_results(op, &cx.values.get_all(&op.operands)?)
}

/// Lowers an op whose one result is its first operand.
pub fn forward_first(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.set_result(op, cx.operands(op).get(0)?)
}

pub fn nothing(_: &mut Lowering, _: &Operation) -> Result<()> {
    Ok(())
}

pub fn poison(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let poison = match super::triton::undefined_handle(cx, op.result_type()?)? {
        Some(handle) => handle,
        None => constant::poison(cx, op.result_type()?)?,
    };
    cx.set_result(op, poison)
}

/// A cast that a partial conversion to the LLVM dialect has left.
fn conversion(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let inputs = cx.values.get_all(&op.operands)?;
    if Val::all_have_types(&cx.b, &inputs, op.results.iter().map(|result| &result.ty)) {
        return cx.set_results(op, &inputs);
    }
    if let [input] = &inputs[..]
        && let Some(val) = converted(cx, input, op.result_type()?)
        && val.has_type(&cx.b, op.result_type()?)
    {
        return cx.set_result(op, val);
    }
    let is_used = |id| cx.calls.current().is_none_or(|function| function.op.uses(id));
    if op.results.iter().any(|result| is_used(result.id)) { Err(op.unsupported("between these types")) } else { Ok(()) }
}

/// Converts between a builtin type and the LLVM type that it is lowered to, in either direction.
fn converted(cx: &mut Lowering, val: &Val, to: &Type) -> Option<Val> {
    let list = |values: &[Value]| Val::Aggregate(values.iter().map(|&value| value.into()).collect());
    Some(match (val, to.kind()) {
        (Val::MemRef(memref), TypeKind::Pointer { .. }) => memref.address(&mut cx.b, memref.offset).ok()?.into(),
        (Val::MemRef(memref), TypeKind::Struct { fields, .. }) if fields.len() == 2 => {
            descriptor::unranked(cx, memref).ok()?
        }
        (Val::Aggregate(fields), TypeKind::MemRef(shaped))
            if let [Val::Scalars(rank), Val::Pointer(pointer)] = &fields[..] =>
        {
            descriptor::read(cx, *rank.first()?, *pointer, &shaped.element)?.into()
        }
        (Val::MemRef(memref), TypeKind::Struct { .. }) => {
            let mut fields = vec![memref.base.into(), memref.base.into(), memref.offset.into()];
            if memref.rank() > 0 {
                fields.extend([list(&memref.sizes), list(&memref.strides)]);
            }
            Val::Aggregate(fields.into())
        }
        (Val::Aggregate(fields), TypeKind::MemRef(shaped)) => {
            MemRef::from_descriptor(&mut cx.b, fields, shaped.shape.len(), &shaped.element)?.into()
        }
        (Val::Scalars(values), TypeKind::Array(length @ 1.., element)) => {
            let rows = values.chunks((values.len() / *length as usize).max(1));
            Val::Aggregate(rows.map(|row| converted(cx, &row.to_vec().into(), element)).collect::<Option<_>>()?)
        }
        (Val::Scalars(values), TypeKind::Struct { .. }) => list(values),
        (Val::Scalars(_) | Val::Aggregate(_), _) => {
            let scalar = to.scalar().ok()?;
            let cast = |value| match cx.b.type_of(value) {
                from if from.bits() == scalar.bits() => Some(cx.b.bits(value, 0, scalar)),
                // An index may be converted to an integer of another width.
                ir::Type::Int(_) if !scalar.is_float() => Some(cx.b.resize(value, scalar, true)),
                _ => None,
            };
            val.ir_values().into_iter().map(cast).collect::<Option<Values>>()?.into()
        }
        _ => return None,
    })
}
