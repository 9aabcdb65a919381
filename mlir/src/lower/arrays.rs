//! Operands that may be tensors or memrefs, for ops in destination-passing style such as those of `linalg`.
//!
//! An *init* is an operand that holds a result's initial elements if it is a tensor, and is written if it is a memref.

use super::tensor::liveness;
use super::{LoopNest, Lowering, Tensor, Val, indexing};
use crate::syntax::{AffineExpr, OperandRef, Operation, Type, ValueId};
use warpcheck_ir::{Binary, Compare, FindingKind, Message, Result, Value, Values};

/// A tensor, a memref or a vector, as a tensor. A number is one of rank 0.
pub fn operand(cx: &mut Lowering, op: &Operation, which: impl OperandRef) -> Result<Tensor> {
    match cx.operands(op).get(which)? {
        Val::Tensor(tensor) => Ok(Tensor::clone(&tensor)),
        Val::MemRef(memref) => Ok(cx.buffers.in_place((*memref).clone())),
        Val::Scalars(scalars) => {
            let ty = cx.operands(op).type_of(which)?;
            let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
            Tensor::from_scalars(cx, ty.element(), &sizes, &scalars)
        }
        _ => Err(cx.operands(op).mistyped(which, "a tensor or a memref")),
    }
}

pub fn operands(cx: &mut Lowering, op: &Operation, ids: &[ValueId]) -> Result<Vec<Tensor>> {
    ids.iter().map(|&id| operand(cx, op, id)).collect()
}

/// Like [`operands`], for inits. One whose last use this is may be updated in place, and cannot be read again.
pub fn inits(cx: &mut Lowering, op: &Operation, ids: &[ValueId]) -> Result<Vec<Tensor>> {
    let arrays = operands(cx, op, ids)?;
    liveness::consume(cx, op, ids);
    Ok(arrays)
}

pub fn init(cx: &mut Lowering, op: &Operation, which: impl OperandRef) -> Result<Tensor> {
    Ok(inits(cx, op, &[which.resolve(op)?])?.remove(0))
}

/// An [`init`] that must be a tensor.
pub fn tensor_init(cx: &mut Lowering, op: &Operation, which: impl OperandRef) -> Result<Tensor> {
    cx.operands(op).tensor(which)?;
    init(cx, op, which)
}

/// Operands of any kind that the op passes to a region. Tensors among them are consumed as [`inits`] are.
pub fn consume_operands(cx: &mut Lowering, op: &Operation, ids: &[ValueId]) -> Result<Vec<Val>> {
    let vals = cx.values.get_all(ids)?;
    liveness::consume(cx, op, ids);
    Ok(vals)
}

/// Stores each of `results` to its init if that is a memref, and else makes it a result of the op.
pub fn set_outputs(cx: &mut Lowering, op: &Operation, inits: &[ValueId], results: Vec<Tensor>) -> Result<()> {
    let mut tensors = Vec::new();
    for (&id, result) in inits.iter().zip(results) {
        if cx.values.type_of(id)?.is_memref() {
            operand(cx, op, id)?.copy_from(cx, &result)?;
        } else {
            tensors.push(result.into());
        }
    }
    cx.set_results(op, &tensors)
}

/// Checks that an array has the sizes that `op` needs: now if they are static, and else as the program runs.
pub fn check_sizes(cx: &mut Lowering, op: &Operation, actual: &[Value], needed: &[Value]) -> Result<()> {
    op.require(actual.len() == needed.len(), "has operands whose ranks do not agree")?;
    for (&actual, &needed) in actual.iter().zip(needed) {
        let differs = cx.b.compare(Compare::Ne, actual, needed);
        check_size(cx, op, differs, actual, needed)?;
    }
    Ok(())
}

/// Checks that two shapes have the same number of elements.
pub fn check_element_counts(cx: &mut Lowering, op: &Operation, actual: &[Value], needed: &[Value]) -> Result<()> {
    let actual = indexing::product(&mut cx.b, actual);
    let needed = indexing::product(&mut cx.b, needed);
    check_sizes(cx, op, &[actual], &[needed])
}

/// Reports a dimension of size `actual` where `wrong` holds.
pub fn check_size(cx: &mut Lowering, op: &Operation, wrong: Value, actual: Value, needed: Value) -> Result<()> {
    cx.b.check(wrong, FindingKind::OutOfBounds, || {
        let text = format!("`{}` has an operand with a dimension of %d where it needs %d", op.name);
        Message::new(text, &[actual, needed])
    });
    // A dynamic size that folds to a wrong constant is no error yet, since the code may never run.
    let is_static = |ty: &Type| ty.shaped().is_none_or(|shaped| shaped.count().is_some());
    if cx.b.as_constant(wrong) == Some(1)
        && let Some(actual) = cx.b.as_int(actual)
        && let Some(needed) = cx.b.as_int(needed)
        && op.operands.iter().all(|&id| cx.values.type_of(id).is_ok_and(is_static))
    {
        return Err(op.invalid(format!("has an operand with a dimension of {actual} where it needs {needed}")));
    }
    Ok(())
}

/// Checks that each operand of a loop nest is as large as its loops.
pub fn check_extents(cx: &mut Lowering, op: &Operation, nest: &LoopNest) -> Result<()> {
    let last: Values = nest.sizes.iter().map(|&size| cx.b.with_constant(Binary::Add, size, -1)).collect();
    let zero = cx.b.index(0);
    let first = vec![zero; last.len()];
    let iterations = indexing::product(&mut cx.b, &nest.sizes);
    let runs = cx.b.compare(Compare::LtS, zero, iterations);
    for (array, map) in nest.inputs.iter().chain(&nest.outputs) {
        op.require(map.results.len() == array.rank(), "has an operand whose rank does not fit its indexing map")?;
        let corners = [indexing::apply_map(&mut cx.b, map, &first)?, indexing::apply_map(&mut cx.b, map, &last)?];
        for (dim, (result, &size)) in map.results.iter().zip(&array.sizes).enumerate() {
            if let AffineExpr::Dim(loop_dim) = *result {
                check_sizes(cx, op, &[size], &[nest.sizes[loop_dim]])?;
                continue;
            }
            for corner in &corners {
                let outside = cx.b.compare(Compare::LeU, size, corner[dim]);
                let wrong = cx.b.and(runs, outside);
                let needed = cx.b.with_constant(Binary::Add, corner[dim], 1);
                check_size(cx, op, wrong, size, needed)?;
            }
        }
    }
    Ok(())
}
