//! The host's ops on memory. Each is complete before the next starts, so a token holds nothing.

use crate::dialects::memref;
use crate::dialects::prelude::*;

/// Reads `async [%dependencies]`, either of which may be left out, and then `format`.
pub fn parse(p: &mut Parser, d: &mut Draft, format: &'static str) -> Result<()> {
    let gives_token = p.eat("async");
    p.format(d, "{ [ $dependencies ] }?")?;
    p.format(d, format)?;
    d.result_types.extend(gives_token.then(|| Type::named("gpu.async.token")));
    Ok(())
}

pub fn parse_alloc(p: &mut Parser, d: &mut Draft) -> Result<()> {
    parse(p, d, "?host_shared ( $sizes ) { [ $symbols ] }? : type(result)")
}

/// Gives the op's results `vals`, and then its token if it has one.
fn give_with_token(cx: &mut Lowering, op: &Operation, mut vals: Vec<Val>) -> Result<()> {
    cx.all(op.group("dependencies"))?;
    vals.extend((op.results.len() > vals.len()).then_some(Val::Token));
    cx.give_all(op, &vals)
}

pub fn done(cx: &mut Lowering, op: &Operation) -> Result<()> {
    give_with_token(cx, op, Vec::new())
}

pub fn alloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if !op.group("symbols").is_empty() {
        return Err(op.unsupported("with operands for its layout"));
    }
    let memref = memref::allocated(cx, op, &cx.indices(op, "sizes")?)?;
    give_with_token(cx, op, vec![memref.into()])
}

pub fn dealloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    memref::dealloc(cx, op)?;
    done(cx, op)
}

pub fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (source, target) = (cx.memref(op, "source")?, cx.memref(op, "target")?);
    cx.copy_serially(&source, &target, &source.sizes)?;
    done(cx, op)
}

pub fn set(cx: &mut Lowering, op: &Operation) -> Result<()> {
    fill(cx, op, op.group("dependencies").len())?;
    done(cx, op)
}

/// Sets every element of the memref at `position` to the operand after it.
pub fn fill(cx: &mut Lowering, op: &Operation, position: usize) -> Result<()> {
    let (target, values) = (cx.memref(op, position)?, cx.elements(op, position + 1)?);
    cx.for_each_index(&target.sizes, &mut |cx, indices| cx.store(&target, indices, &values))
}
