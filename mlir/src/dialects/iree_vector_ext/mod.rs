//! IREE's `iree_vector_ext` dialect. A layout changes no value, so it is only checked.

mod agreement;
mod gather;
mod layout;

pub use agreement::{LaidOut, check_contraction, check_shared};

use super::prelude::*;
use crate::lower::Dataflow;
use crate::lower::LoopNest;
use crate::syntax::AffineMap;

const CONVERSION: &str = "$input : type($input) -> type(result)";

pub static OPS: &[OpDef] = &[
    op("iree_vector_ext.to_layout", "input", "$input to layout ( $layout ) : type($input,result)", to_layout),
    op("iree_vector_ext.to_simt", "input", CONVERSION, |cx, op| convert(cx, op, "iree_vector_ext.to_simd"))
        .with_dataflow(Dataflow::Transparent),
    op("iree_vector_ext.to_simd", "input", CONVERSION, |cx, op| convert(cx, op, "iree_vector_ext.to_simt"))
        .with_dataflow(Dataflow::Transparent),
    custom("iree_vector_ext.transfer_gather", "base indices* lookups* padding mask?", gather::parse, gather::gather),
    op(
        "iree_vector_ext.transfer_scatter",
        "base value indices* lookups* mask?",
        "$value into $base [ $indices ] { [ $lookups : types($lookups) ] }? { , $mask }?
         : type($value) , type($base) { , type($mask) }? { -> type(result) }?",
        gather::scatter,
    ),
    op(
        "iree_vector_ext.arg_compare",
        "values positions? best best_position first?",
        "dimension ( $dimension ) ins ( $values { , $positions }? : type($values) { , type($positions) }? )
         inits ( $best , $best_position : type($best) , type($best_position) )
         { index_base ( $first : type($first) ) }? region -> types(result)",
        arg_compare,
    ),
    terminator("iree_vector_ext.yield"),
];

fn to_layout(cx: &mut Lowering, op: &Operation) -> Result<()> {
    layout::read(op)?;
    cx.set_result(op, cx.operands(op).get("input")?)
}

/// `to_simt` and `to_simd` convert between a whole vector and a thread's part while distribution is under way. They state
/// no layout, so they can be lowered only where it makes no difference: as a pair that cancels, or on a splat constant.
fn convert(cx: &mut Lowering, op: &Operation, opposite: &str) -> Result<()> {
    let input = Vector::of(cx, op, "input")?;
    let ty = vector_result_type(cx, op)?;
    if let Some(before) = cx.values.defining_op(op.operands[0])
        && &*before.name == opposite
        && let Ok(original) = Vector::of(cx, before, 0)
    {
        return set_vector_results(cx, op, [original]);
    }
    let elements = input.scalars(cx)?;
    if elements.iter().any(|&element| element != elements[0]) || cx.b.as_constant(elements[0]).is_none() {
        let hint = "distribution stopped part of the way: run the dump before it, whose layouts are checked";
        return Err(op.unsupported("on a vector that is not one constant").hint(hint));
    }
    let result = Vector::new(&[], &input.element, elements[0]).broadcast(cx, ty.shape())?;
    set_vector_results(cx, op, [result])
}

/// Finds along one dimension the value that the region prefers to all others, and its position.
fn arg_compare(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let shape = cx.operands(op).type_of("values")?.shape();
    let along = op.dimension("dimension", shape.len())?;
    let all: Vec<_> = (0..shape.len()).collect();
    let kept: Vec<_> = (0..shape.len()).filter(|&dim| dim != along).collect();
    let mut with_maps = |names: [&str; 2], dims: &[usize]| -> Result<Vec<_>> {
        let mut operands = Vec::new();
        for id in names.into_iter().filter_map(|name| op.optional(name)) {
            let tensor = Vector::of(cx, op, id)?.tensor(cx)?;
            operands.push((tensor, AffineMap::projection(all.len(), dims.iter().copied())));
        }
        Ok(operands)
    };
    let inputs = with_maps(["values", "positions"], &all)?;
    let outputs = with_maps(["best", "best_position"], &kept)?;
    let nest = LoopNest { sizes: indexing::static_sizes(&mut cx.b, shape)?, inputs, outputs };
    arrays::check_extents(cx, op, &nest)?;
    let first = op.optional("first").map(|id| cx.operands(op).index(id)).transpose()?;
    let results = nest.lower(cx, |cx, index, elements| {
        let [value, stated @ .., best, best_position] = &elements.concat()[..] else {
            return Err(op.invalid("has too few operands"));
        };
        let counted = first.map_or(index[along], |first| cx.b.add(first, index[along]));
        let position = stated.first().copied().unwrap_or(counted);
        let position = cx.b.resize(position, cx.b.type_of(*best_position), true);
        let prefers = cx.lower_scalar_region(op.region(0)?, &[*value, *best])?;
        let yields_bool = matches!(prefers[..], [only] if cx.b.type_of(only) == ir::Type::BOOL);
        op.require(
            yields_bool && cx.b.type_of(*value) == cx.b.type_of(*best),
            "must compare two values and yield an `i1`",
        )?;
        let value = cx.b.select(prefers[0], *value, *best);
        let position = cx.b.select(prefers[0], position, *best_position);
        Ok(vec![Values::from_elem(value, 1), Values::from_elem(position, 1)])
    })?;
    let shape: Vec<_> = kept.iter().map(|&dim| shape[dim]).collect();
    let vectors = [&results[0], &results[1]].map(|result| Vector::new(&shape, &result.element, result.clone()));
    set_vector_results(cx, op, vectors)
}
