//! Makes masks, and applies one to another op.

use super::{memory, reduce};
use crate::dialects::prelude::*;

pub fn create(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let sizes = cx.operands(op).indices("sizes")?;
    leading_box(cx, op, sizes)
}

pub fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let sizes = indexing::static_sizes(&mut cx.b, &op.ints("mask_dim_sizes")?)?;
    leading_box(cx, op, sizes)
}

/// Sets the op's result to a mask that holds where each index is below its size.
fn leading_box(cx: &mut Lowering, op: &Operation, sizes: Values) -> Result<()> {
    let ty = vector_result_type(cx, op)?;
    let is_valid = sizes.len() == ty.shape().len().max(1) && ty.scalar()? == ir::Type::BOOL;
    op.require(is_valid, "gives a vector of `i1`, and needs a size for each of its dimensions")?;
    let mask = Vector::lazy(cx, ty, move |b, index| {
        let mut inside = b.bool(true);
        for (dim, &size) in sizes.iter().enumerate() {
            let at = index.get(dim).copied().unwrap_or_else(|| b.index(0));
            let below = b.compare(Compare::LtS, at, size);
            inside = b.and(inside, below);
        }
        inside
    })?;
    set_vector_results(cx, op, [mask])
}

pub fn masked(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mask = Vector::of(cx, op, "mask")?;
    let (yields, inner): (Vec<_>, Vec<_>) = op.children().partition(|child| &*child.name == "vector.yield");
    op.require(inner.len() <= 1, "may hold only one op")?;
    if let Some(inner) = inner.first() {
        // This reports an op that is unknown or did not parse.
        cx.registry.semantics(inner)?;
        let lower = match &*inner.name {
            "vector.transfer_read" => memory::transfer_read,
            "vector.transfer_write" => memory::transfer_write,
            "vector.gather" => memory::gather,
            "vector.reduction" => reduce::reduction,
            "vector.multi_reduction" => reduce::multi_reduction,
            "vector.contract" => reduce::contract,
            "vector.outerproduct" => reduce::outer_product,
            name => return Err(op.unsupported(format!("around `{name}`"))),
        };
        lower(cx, inner, Some(mask.clone()))?;
    }
    let results: Vec<_> = match (yields.first(), inner.first()) {
        (Some(terminator), _) => terminator.operands.to_vec(),
        (None, inner) => inner.iter().flat_map(|inner| &inner.results).map(|result| result.id).collect(),
    };
    let Some(other) = op.optional("other") else { return cx.set_results(op, &cx.values.get_all(&results)?) };
    op.require(results.len() == 1, "needs one result to have a passthru")?;
    let computed = Vector::of(cx, op, results[0])?;
    let other = Vector::of(cx, op, other)?;
    op.require(computed.shape == other.shape && computed.element == other.element, "needs a passthru like its result")?;
    let mask = mask.into_mask(op, &computed.shape)?;
    let result = Vector::build(cx, &Type::vector(&other.shape, other.element.clone()), &mut |cx, index| {
        let holds = mask.at(cx, index)?;
        let computed = computed.at(cx, index)?;
        let other = other.at(cx, index)?;
        Ok(cx.b.select(holds, computed, other))
    })?;
    set_vector_results(cx, op, [result])
}
