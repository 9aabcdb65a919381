//! Ops that make, join and wait for timepoints.

use crate::dialects::iree_host::syntax;
use crate::dialects::iree_host::timeline::{self, Fence};
use crate::dialects::prelude::*;

pub static OPS: &[OpDef] = &[
    op("stream.timepoint.immediate", "", "=> type(result)", |cx, op| {
        let timepoint = timeline::immediate(&mut cx.b);
        cx.set_result(op, timepoint)
    }),
    op("stream.timepoint.join", "after*", "max ( $after ) => type(result)", |cx, op| {
        let timepoint = timeline::enqueue(cx, op, |_| Ok(()))?;
        cx.set_result(op, timepoint)
    }),
    op(
        "stream.timepoint.import",
        "fences*",
        "{ on ( $affinity ) }? $fences : ( types($fences) ) => type(result)",
        |cx, op| {
            let timepoint = Fence::join(cx, op)?;
            cx.set_result(op, timepoint)
        },
    ),
    op("stream.timepoint.export", "after", "{ on ( $affinity ) }? $after => types(result)", export),
    op(
        "stream.timepoint.chain_external",
        "after fences*",
        "{ on ( $affinity ) }? $after => ( $fences : types($fences) )",
        |cx, op| Fence::signal_all(cx, op, timeline::operand(cx, op, "after")?),
    ),
    op(
        "stream.timepoint.barrier",
        "resource size",
        "{ on ( $affinity ) }? $resource : type($resource,result) '{' $size '}' => type(result)",
        barrier,
    ),
    custom("stream.timepoint.await", "resources* sizes* after", parse_await, wait),
];

fn export(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let timepoint = timeline::operand(cx, op, "after")?;
    let fence = Fence::at(&mut cx.b, timepoint);
    cx.set_result(op, fence)
}

/// This op occurs only in the phases where resources are values, so its timepoint is always reached.
fn barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let timepoint = timeline::immediate(&mut cx.b);
    cx.set_results(op, &[cx.operands(op).get("resource")?, timepoint.into()])
}

fn parse_await(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ on ( $affinity ) }? ?sync $after => $resources :")?;
    let types = syntax::operand_types(p, state, "resources", "sizes")?;
    state.result_types.extend(types);
    p.attributes(state)
}

fn wait(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let timepoint = timeline::operand(cx, op, "after")?;
    timeline::wait(&mut cx.b, timepoint);
    cx.set_results(op, &cx.values.get_all(op.group("resources"))?)
}
