//! Puts a probe at each definition of a value that the user watches.

use super::{Lowering, Tensor, Val, vector};
use crate::options::Watched;
use crate::syntax::{Tree, ValueId};
use warpcheck_ir::{Op, Probe, Result, Value};

/// Of a tensor, only this many elements are read.
const MOST_TENSOR_ELEMENTS: i64 = 64;

/// Does nothing for a value that holds no numbers, such as a memref, or for a tensor whose size is dynamic.
pub(super) fn probe_if_watched(cx: &mut Lowering, id: ValueId, val: &Val) -> Result<()> {
    if !cx.options.watched.iter().any(|watched| covers(watched, cx.tree, id)) {
        return Ok(());
    }
    let mut name = cx.tree.spelling_of(id);
    let mut values = Vec::new();
    if let Val::Tensor(tensor) = val {
        let shape: Option<Vec<i64>> = tensor.sizes.iter().map(|&size| cx.b.as_int(size)).collect();
        let Some(shape) = shape else { return Ok(()) };
        if vector::element_count(&shape) > MOST_TENSOR_ELEMENTS {
            name += &format!("[..{MOST_TENSOR_ELEMENTS}]");
        }
        values = first_elements(cx, tensor, &shape)?;
    } else {
        collect_numbers(val, &mut values);
    }
    if !values.is_empty() {
        let op_span = std::mem::replace(&mut cx.b.span, cx.tree.values[id.index()].name);
        cx.b.effect(Op::Probe(Box::new(Probe { id: id.0, name: Some(name.into()), values })));
        cx.b.span = op_span;
    }
    Ok(())
}

fn covers(watched: &Watched, tree: &Tree, id: ValueId) -> bool {
    let span = tree.values[id.index()].name;
    match watched {
        Watched::Name(name) => name == tree.slice(span) || *name == tree.spelling_of(id),
        Watched::Within(text) => span.start < span.end && (text.start..text.end).contains(&span.start),
    }
}

fn first_elements(cx: &mut Lowering, tensor: &Tensor, shape: &[i64]) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for position in 0..vector::element_count(shape).min(MOST_TENSOR_ELEMENTS) {
        let index = vector::index_of(&mut cx.b, shape, position as usize);
        values.extend(tensor.get(cx, &index)?);
    }
    Ok(values)
}

fn collect_numbers(val: &Val, values: &mut Vec<Value>) {
    match val {
        Val::Scalars(scalars) => values.extend(scalars.iter()),
        Val::Aggregate(parts) => {
            for part in parts.iter() {
                collect_numbers(part, values);
            }
        }
        _ => {}
    }
}
