//! The host's ops on memory, and the tokens that order its asynchronous ops.

use crate::dialects::prelude::*;
use crate::dialects::{asynchronous, memref};

/// Reads `async [%dependencies]`, either of which may be left out, and then `format`.
pub fn parse(p: &mut Parser, state: &mut OperationState, format: &'static str) -> Result<()> {
    let has_token = p.eat("async");
    p.format(state, "{ [ $dependencies ] }?")?;
    p.format(state, format)?;
    if has_token {
        state.result_types.push(Type::named("gpu.async.token"));
    }
    Ok(())
}

pub fn parse_alloc(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    parse(p, state, "?host_shared ( $sizes ) { [ $symbols ] }? : type(result)")
}

/// Lowers `work` after the op's dependencies, as a task if the op gives a token. `work` returns the other results.
fn after_dependencies<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    work: impl FnOnce(&mut Lowering<'m>) -> Result<Vec<Val>>,
) -> Result<()> {
    let dependencies = asynchronous::tokens(cx, op, op.group("dependencies"))?;
    if op.results.last().is_none_or(|result| result.ty.other().is_none()) {
        tasks::wait(&mut cx.b, &dependencies);
        let results = work(cx)?;
        return cx.set_results(op, &results);
    }
    let (token, mut results) = tasks::spawn(cx, &dependencies, work)?;
    results.push(token.into());
    cx.set_results(op, &results)
}

/// [`after_dependencies`] for an op that gives at most its token.
pub fn without_results<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    work: impl FnOnce(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    after_dependencies(cx, op, |cx| work(cx).map(|()| Vec::new()))
}

pub fn wait(cx: &mut Lowering, op: &Operation) -> Result<()> {
    without_results(cx, op, |_| Ok(()))
}

pub fn alloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if !op.group("symbols").is_empty() {
        return Err(op.unsupported("with operands for its layout"));
    }
    let sizes = cx.operands(op).indices("sizes")?;
    after_dependencies(cx, op, |cx| Ok(vec![memref::allocated(cx, op, &sizes)?.into()]))
}

pub fn dealloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    without_results(cx, op, |cx| memref::dealloc(cx, op))
}

pub fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let target = cx.operands(op).memref("target")?;
    source.check_copy_overlap(&mut cx.b, &target)?;
    without_results(cx, op, |cx| source.copy_serially(cx, &target, &source.sizes))
}

pub fn set(cx: &mut Lowering, op: &Operation) -> Result<()> {
    without_results(cx, op, |cx| memref::fill(cx, op, op.group("dependencies").len()))
}
