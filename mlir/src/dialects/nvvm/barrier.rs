//! A workgroup's numbered barriers.

use crate::dialects::hardware::{check_target, set_integer_result, workgroup};
use crate::dialects::prelude::*;
use ir::{Chips, Fenced, Op, Type};

pub const FORMAT: &str =
    "{ id = $id }? { number_of_threads = $threads }? clauses { $reductionOp $predicate -> type(result) }?";
pub const REDUCTION: &str = "$reductionOp $predicate { id = $id }? -> type(result) clauses";

const WHOLE: Op = Op::Barrier { fenced: Fenced::ALL, counts_arrivals: true };

pub fn whole(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, Chips::NVIDIA);
    cx.b.effect(WHOLE);
    cx.set_results(op, &[])
}

pub fn numbered(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if let Some(threads) = op.optional("threads") {
        let threads = cx.b.as_constant(cx.operands(op).scalar(threads)?);
        let all_threads = cx.execution.workgroup_threads().ok().map(u64::from);
        if threads.is_none() || threads != all_threads {
            return Err(op.unsupported("for a part of the workgroup"));
        }
    }
    if op.attr("reductionOp").is_some() { reduction(cx, op) } else { whole(cx, op) }
}

pub fn reduction(cx: &mut Lowering, op: &Operation) -> Result<()> {
    reduce(cx, op, op.keyword("reductionOp")?)
}

/// PTX's `bar.red`. The predicate is the last operand, and holds if it is not zero.
pub fn reduce(cx: &mut Lowering, op: &Operation, kind: &str) -> Result<()> {
    check_target(cx, op, Chips::NVIDIA);
    let combine = match kind {
        "popc" => Binary::Add,
        "and" => Binary::And,
        "or" => Binary::Or,
        _ => return Err(op.unsupported(format!("with the reduction `{kind}`"))),
    };
    let predicate = cx.operands(op).scalar(op.operands.len().saturating_sub(1))?;
    let is_zero = cx.b.equals(predicate, 0);
    let holds = cx.b.not(is_zero);
    let vote = cx.b.bits(holds, 0, Type::I32);
    let partial = cx.b.reduce(combine, vote, cx.execution.subgroup_size, 1);
    let total = workgroup::reduce(cx, op, partial, &WHOLE, |cx, x, y| Ok(cx.b.binary(combine, x, y)))?;
    set_integer_result(cx, op, total)
}
