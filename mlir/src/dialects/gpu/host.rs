//! The host's ops on memory. Each is complete before the next starts, so a token holds nothing.

use crate::dialects::memref;
use crate::dialects::prelude::*;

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

/// Sets the op's results to `vals`, followed by its token if it has one.
fn set_results_and_token(cx: &mut Lowering, op: &Operation, mut vals: Vec<Val>) -> Result<()> {
    // This reports a dependency that is not defined.
    cx.values.get_all(op.group("dependencies"))?;
    if op.results.len() > vals.len() {
        vals.push(Val::Token);
    }
    cx.set_results(op, &vals)
}

pub fn set_token(cx: &mut Lowering, op: &Operation) -> Result<()> {
    set_results_and_token(cx, op, Vec::new())
}

pub fn alloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if !op.group("symbols").is_empty() {
        return Err(op.unsupported("with operands for its layout"));
    }
    let memref = memref::allocated(cx, op, &cx.operands(op).indices("sizes")?)?;
    set_results_and_token(cx, op, vec![memref.into()])
}

pub fn dealloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    memref::dealloc(cx, op)?;
    set_token(cx, op)
}

pub fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let target = cx.operands(op).memref("target")?;
    source.check_copy_overlap(&mut cx.b, &target)?;
    source.copy_serially(cx, &target, &source.sizes)?;
    set_token(cx, op)
}

pub fn set(cx: &mut Lowering, op: &Operation) -> Result<()> {
    fill(cx, op, op.group("dependencies").len())?;
    set_token(cx, op)
}

/// Sets every element of the memref at `position` to the operand after it.
pub fn fill(cx: &mut Lowering, op: &Operation, position: usize) -> Result<()> {
    let target = cx.operands(op).memref(position)?;
    let values = cx.operands(op).elements(position + 1)?;
    control::for_each_index(cx, &target.sizes, &mut |cx, indices| target.store(&mut cx.b, indices, &values))
}
