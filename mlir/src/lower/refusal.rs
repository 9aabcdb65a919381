//! Refuses code only if a run reaches it. Device libraries carry much that no kernel runs.

use super::{Lowering, constant};
use crate::syntax::Operation;
use warpcheck_ir::{Error, ErrorKind, FindingKind, Message, Result, Value};

/// Makes the run end with `error` if `condition` holds in any lane.
pub fn when(cx: &mut Lowering, condition: Value, error: Error) {
    if cx.b.as_constant(condition) != Some(0) {
        cx.b.check(condition, FindingKind::Assertion, || Message::text(&error.message));
        cx.refusals.push(error.at(cx.b.span));
    }
}

/// Runs `lower` for `op`. If that is refused in a kernel, behind a condition, the refusal waits until the op is reached.
pub fn deferred<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    lower: impl FnOnce(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    let depth = cx.b.depth();
    let span = cx.b.span;
    let is_conditional = cx.execution.launch.as_ref().is_some_and(|launch| depth > launch.depth);
    match lower(cx) {
        Err(error) if error.kind == ErrorKind::Unsupported && is_conditional && cx.reserve(0).is_ok() => {
            cx.b.abandon_blocks(depth);
            cx.b.span = span;
            let results: Result<Vec<_>> = op.results.iter().map(|result| constant::zero(cx, &result.ty)).collect();
            let Ok(results) = results else { return Err(error) };
            let always = cx.b.bool(true);
            when(cx, always, error);
            cx.set_results(op, &results)
        }
        lowered => lowered,
    }
}
