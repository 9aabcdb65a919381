//! Builds composites and takes them apart.

use super::constants::compose;
use super::types::{Components, is_cooperative, part_type};
use crate::dialects::prelude::*;
use crate::dialects::vector::{elements, rearrange};
use std::rc::Rc;

pub static OPS: &[OpDef] = &[
    op("spirv.CompositeConstruct", "parts*", "$parts : functional", construct),
    custom("spirv.CompositeExtract", "composite", parse_extract, extract),
    op(
        "spirv.CompositeInsert",
        "object composite",
        "$object , $composite $indices : type($object) into type($composite,result)",
        insert,
    ),
    op(
        "spirv.VectorExtractDynamic",
        "source position",
        "$source [ $position ] : type($source) , type($position) result:element($source)",
        rearrange::extract_element,
    ),
    op(
        "spirv.VectorInsertDynamic",
        "dest value position",
        "$value , $dest [ $position ] : type($dest,result) , type($position)",
        rearrange::insert_element,
    ),
    op("spirv.VectorShuffle", "lhs rhs", "$components $lhs , $rhs : type($lhs) , type($rhs) -> type(result)", shuffle),
];

/// A cooperative matrix is made of one scalar, which fills it.
fn construct(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?;
    if is_cooperative(ty) {
        op.require(op.operands.len() == 1, "needs one number to fill a cooperative matrix")?;
        let Components { scalar, count } = Components::of(cx, op, ty)?;
        return cx.set_result(op, vec![cx.operands(op).typed(0, scalar)?; count]);
    }
    cx.set_result(op, compose(cx.values.get_all(&op.operands)?, ty))
}

fn type_at<'a>(composite: &'a Type, indices: &[i64]) -> Option<&'a Type> {
    indices.iter().try_fold(composite, |ty, &index| part_type(ty, index))
}

fn parse_extract(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$composite $indices : type($composite)")?;
    let composite = p.type_of(state.group("composite")[0])?;
    let indices = state.attributes.get("indices").and_then(Attr::ints);
    let part = indices.and_then(|indices| type_at(&composite, &indices));
    let part = part.ok_or_else(|| Error::invalid(format!("these indices name no part of `{composite}`")))?;
    state.result_types.push(part.clone());
    Ok(())
}

/// The op's indices, which must name a part of type `part` in its composite.
fn indices(cx: &Lowering, op: &Operation, part: &Type) -> Result<Vec<usize>> {
    let indices = op.ints("indices")?;
    let found = type_at(cx.operands(op).type_of("composite")?, &indices);
    op.require(found == Some(part), "needs the indices of a part of its type")?;
    Ok(indices.into_iter().map(|index| index as usize).collect())
}

/// The error for the one index that a type does not bound.
fn past_lane_elements(op: &Operation) -> Error {
    op.unsupported("with an index past the elements that a lane holds of the matrix")
}

fn extract(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut part = cx.operands(op).get("composite")?;
    for index in indices(cx, op, op.result_type()?)? {
        let inner = match &part {
            Val::Aggregate(parts) => parts.get(index).cloned(),
            Val::Scalars(values) => values.get(index).map(|&value| value.into()),
            _ => return Err(cx.operands(op).mistyped("composite", "a thread's own composite")),
        };
        part = inner.ok_or_else(|| past_lane_elements(op))?;
    }
    cx.set_result(op, part)
}

fn insert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let indices = indices(cx, op, cx.operands(op).type_of("object")?)?;
    let object = cx.operands(op).get("object")?;
    let mut composite = cx.operands(op).get("composite")?;
    cx.set_result_in_place(op, "composite", || {
        replace(&mut composite, &indices, object).ok_or_else(|| past_lane_elements(op))?;
        Ok(composite)
    })
}

fn replace(composite: &mut Val, indices: &[usize], object: Val) -> Option<()> {
    match (composite, indices) {
        (whole, []) => *whole = object,
        (Val::Aggregate(parts), [index, rest @ ..]) => replace(Rc::make_mut(parts).get_mut(*index)?, rest, object)?,
        (Val::Scalars(values), [index]) => *Rc::make_mut(values).get_mut(*index)? = *object.ir_values().first()?,
        _ => return None,
    }
    Some(())
}

/// The component `0xFFFFFFFF`, which is undefined, may be written signed or unsigned.
fn shuffle(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mask = op.ints("components")?.into_iter().map(|component| i64::from(component as i32)).collect();
    elements::shuffle_by(cx, op, mask)
}
