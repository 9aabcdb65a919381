//! Constants, undefined values and specialization constants, which keep their default values.

use super::layout;
use super::types::{Components, PointerType, is_cooperative, part_type};
use crate::dialects::prelude::*;
use crate::syntax::{SpirvKind, Symbol};

pub static OPS: &[OpDef] = &[
    custom("spirv.Constant", "", parse_constant, |cx, op| {
        let value = value_of(cx, op, op.required_attr("value", Some)?, op.result_type()?)?;
        cx.set_result(op, value)
    }),
    op("spirv.EXT.ConstantCompositeReplicate", "", "[ typed($value) ] : type(result)", |cx, op| {
        let value = replicated(cx, op, op.required_attr("value", Some)?, op.result_type()?)?;
        cx.set_result(op, value)
    }),
    op("spirv.Undef", "", ": type(result)", |cx, op| {
        let value = undefined(cx, op, op.result_type()?)?;
        cx.set_result(op, value)
    }),
    declaration("spirv.SpecConstant", "", "symbol { spec_id ( $spec_id ) }? = typed($default_value)"),
    declaration("spirv.SpecConstantComposite", "", "symbol $constituents : $type"),
    declaration("spirv.EXT.SpecConstantCompositeReplicate", "", "symbol ( $constituent ) : $type"),
    op("spirv.mlir.referenceof", "", "$spec_const : type(result)", |cx, op| {
        let value = value_of(cx, op, op.required_attr("spec_const", Some)?, op.result_type()?)?;
        cx.set_result(op, value)
    }),
    custom("spirv.SpecConstantOperation", "", parse_wrapped, lower_wrapped),
    terminator("spirv.mlir.yield"),
];

/// An array has its own type after that of its attribute: `dense<[1, 2]> : tensor<2xi32> : !spirv.array<2 x i32>`.
fn parse_constant(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "typed($value) { : type(result) | result:$value }")
}

/// `wraps "spirv.IAdd"(%a, %b) : …`, where the op stands for a region that yields its result.
fn parse_wrapped(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.expect("wraps")?;
    let wrapped = p.nested_operation()?;
    state.result_types.push(wrapped.result_type()?.clone());
    let block = crate::syntax::Block { args: Vec::new(), ops: vec![wrapped] };
    state.regions.push(crate::syntax::Region { blocks: vec![block] });
    Ok(())
}

fn lower_wrapped(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let wrapped = op.children().next().filter(|wrapped| wrapped.results.len() == 1);
    let wrapped = wrapped.ok_or_else(|| op.invalid("needs an op with one result"))?;
    cx.nested(|cx| cx.lower_op(wrapped))?;
    cx.set_result(op, cx.values.get(wrapped.results[0].id)?)
}

fn undefined(cx: &mut Lowering, op: &Operation, ty: &Type) -> Result<Val> {
    if let Some(parts) = layout::parts(cx, op, ty)? {
        let vals = parts.iter().map(|part| undefined(cx, op, part.ty));
        return Ok(Val::Aggregate(vals.collect::<Result<_>>()?));
    }
    if let Some(pointer) = PointerType::of(ty) {
        let null = cx.b.constant(ir::Type::Buffer, 0);
        return Ok(Pointer::new(null, cx.b.poison(ir::Type::I64), pointer.space()).into());
    }
    let Components { scalar, count } = Components::of(cx, op, ty)?;
    Ok(vec![cx.b.poison(scalar); count].into())
}

/// The value of type `ty` that a constant's attribute, or the symbol of a specialization constant, stands for.
pub fn value_of(cx: &mut Lowering, op: &Operation, attr: &Attr, ty: &Type) -> Result<Val> {
    match attr {
        Attr::Symbol(path) => {
            let symbol = call::resolve_path(cx, path)?;
            cx.nested(|cx| specialization_constant(cx, op, &symbol, ty))
        }
        Attr::Array(items) => {
            let mut vals = Vec::new();
            for (index, item) in (0..).zip(items.iter()) {
                let part = part_type(ty, index).ok_or_else(|| op.invalid(format!("has too many parts for `{ty}`")))?;
                vals.push(value_of(cx, op, item, part)?);
            }
            checked(cx, op, compose(vals, ty), ty)
        }
        _ if ty.spirv().is_none() => constant::value(cx, attr, ty),
        _ => {
            // A cooperative matrix can only be a splat, whose text is that of a vector of one element.
            let listed_as = match part_type(ty, 0) {
                Some(element) if is_cooperative(ty) => Type::vector(&[1], element.clone()),
                _ => attr.ty().cloned().ok_or_else(|| op.invalid("needs a value with a type"))?,
            };
            let bits = constant::bits(cx.tree, attr, &listed_as)?;
            let mut taken = 0;
            let value = from_bits(cx, op, ty, &bits, &mut taken)?;
            op.require(bits.len() == 1 || bits.len() == taken, "needs a value of its result's size")?;
            Ok(value)
        }
    }
}

fn specialization_constant(cx: &mut Lowering, op: &Operation, symbol: &Symbol, ty: &Type) -> Result<Val> {
    let definition = symbol.op;
    match &*definition.name {
        "spirv.SpecConstant" => value_of(cx, op, definition.required_attr("default_value", Some)?, ty),
        "spirv.SpecConstantComposite" => value_of(cx, op, definition.required_attr("constituents", Some)?, ty),
        "spirv.EXT.SpecConstantCompositeReplicate" => {
            replicated(cx, op, definition.required_attr("constituent", Some)?, ty)
        }
        _ => Err(op.unsupported(format!("with `@{}`, which is not a constant", symbol.name))),
    }
}

/// A composite of which every part is `attr`. That may also be a part of a part.
fn replicated(cx: &mut Lowering, op: &Operation, attr: &Attr, ty: &Type) -> Result<Val> {
    let Some(parts) = layout::parts(cx, op, ty)? else {
        let element = part_type(ty, 0).ok_or_else(|| op.invalid("gives a composite"))?;
        let count = Components::of(cx, op, ty)?.count;
        return Ok(value_of(cx, op, attr, element)?.ir_values().repeat(count).into());
    };
    let mut vals = Vec::new();
    for part in parts {
        let is_deeper = part_type(part.ty, 0).is_some() && attr.ty().is_some_and(|own| own != part.ty);
        vals.push(if is_deeper { replicated(cx, op, attr, part.ty)? } else { value_of(cx, op, attr, part.ty)? });
    }
    Ok(Val::Aggregate(vals.into()))
}

/// A value of type `ty` whose scalars are `bits` from number `taken` on, which it advances. A splat repeats.
fn from_bits(cx: &mut Lowering, op: &Operation, ty: &Type, bits: &[u64], taken: &mut usize) -> Result<Val> {
    if let Some(parts) = layout::parts(cx, op, ty)? {
        let vals = parts.iter().map(|part| from_bits(cx, op, part.ty, bits, taken));
        return Ok(Val::Aggregate(vals.collect::<Result<_>>()?));
    }
    let Components { scalar, count } = Components::of(cx, op, ty)?;
    let first = *taken;
    *taken += count;
    let bits_at = |number: usize| number.checked_rem(bits.len()).map_or(0, |at| bits[at]);
    Ok(Val::Scalars((first..*taken).map(|number| cx.b.constant(scalar, bits_at(number))).collect()))
}

/// The composite of type `ty` with these parts. The parts of a vector may be shorter vectors.
pub fn compose(parts: Vec<Val>, ty: &Type) -> Val {
    match ty.spirv() {
        Some(SpirvKind::Array { .. } | SpirvKind::Struct { .. }) => Val::Aggregate(parts.into()),
        _ => Val::flatten(&parts).into(),
    }
}

fn checked(cx: &Lowering, op: &Operation, val: Val, ty: &Type) -> Result<Val> {
    if val.has_type(&cx.b, ty) { Ok(val) } else { Err(op.invalid(format!("has too few parts for `{ty}`"))) }
}
