//! Ops that bring parameters into resources. Older versions name those of the `cmd` phase `stream.parameter.*`.

use super::QUEUE;
use super::asynchronous::{set_results_and_timepoint, update_copy};
use crate::dialects::iree_host::{Resource, syntax, timeline, weights};
use crate::dialects::prelude::*;

const LOAD: &str = "scope? keys* offsets* lengths* after?";
const READ: &str = "scope? keys* offsets* target size target_offsets* lengths* after?";
const ASYNC_READ: &str = "target size target_offsets ends lengths scope? keys offsets after?";
const ASYNC_GATHER: &str = "scope? keys* offsets* target size target_offsets* ends* lengths* after?";

pub static OPS: &[OpDef] = &[
    custom("stream.tensor.parameter.load", "scope? keys offsets dims* lengths", parse_tensor_load, load),
    custom("stream.async.parameter.load", "after? scope? keys offsets lengths", parse_loads, load),
    custom("stream.async.parameter.read", ASYNC_READ, parse_async_reads, read_into_copy),
    custom("stream.async.parameter.gather", ASYNC_GATHER, parse_async_reads, read_into_copy),
    custom("stream.cmd.parameter.load", LOAD, parse_loads, load),
    custom("stream.cmd.parameter.read", READ, parse_reads, read_in_place),
    custom("stream.cmd.parameter.gather", READ, parse_reads, read_in_place),
    custom("stream.parameter.load", LOAD, parse_loads, load),
    custom("stream.parameter.read", READ, parse_reads, read_in_place),
    custom("stream.parameter.gather", READ, parse_reads, read_in_place),
];

/// The op's queue, and then one entry or a list of them in braces. `rest` reads what follows an entry's parameter.
fn parse_entries(
    p: &mut Parser,
    state: &mut OperationState,
    rest: impl Fn(&mut Parser, &mut OperationState) -> Result<()>,
) -> Result<()> {
    p.format(state, QUEUE)?;
    let mut entry = |p: &mut Parser| {
        weights::parse_reference(p, state)?;
        rest(p, state)
    };
    if p.sees("{") { p.list("{}", entry).map(drop) } else { entry(p) }
}

fn parse_tensor_load(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, super::AFFINITY)?;
    weights::parse_reference(p, state)?;
    p.format(state, ": $result_encoding { '{' $dims '}' }? in type(result) '{' $lengths '}'")
}

fn parse_loads(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    parse_entries(p, state, |p, state| p.format(state, ": type(result) '{' $lengths '}'"))?;
    p.format(state, "=> type(result)")
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let lengths = cx.operands(op).indices("lengths")?;
    let mut results = Vec::new();
    for (parameter, result) in weights::operands(cx, op, &lengths)?.into_iter().zip(&op.results) {
        results.push(parameter.upload(cx, &result.ty)?.into());
    }
    set_results_and_timepoint(cx, op, results)
}

/// `-> %target[range] : type{%size}`. Each entry of a list repeats the target.
fn parse_target(p: &mut Parser, state: &mut OperationState, range: &'static str) -> Result<Type> {
    p.expect("->")?;
    let target = p.operand()?;
    p.format(state, range)?;
    if !state.group("target").is_empty() {
        let ty = p.ty()?;
        p.skip_brackets()?;
        return Ok(ty);
    }
    state.add("target", [target]);
    syntax::sized_type(p, state, "size")
}

fn parse_reads(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    parse_entries(p, state, |p, state| parse_target(p, state, "[ $target_offsets for $lengths ] :").map(drop))?;
    p.format(state, "=> type(result)")
}

fn parse_async_reads(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    parse_entries(p, state, |p, state| {
        parse_target(p, state, "[ $target_offsets to $ends for $lengths ] :").map(drop)
    })?;
    state.result_types.push(Type::named("stream.resource"));
    p.format(state, "{ : type }? => type(result)")
}

fn read(cx: &mut Lowering, op: &Operation, target: Resource) -> Result<()> {
    let offsets = cx.operands(op).indices("target_offsets")?;
    let lengths = cx.operands(op).indices("lengths")?;
    op.require(offsets.len() == lengths.len(), "needs an offset for each length")?;
    let name = cx.operands(op).name("target")?;
    target.check_live(cx, name);
    for (i, parameter) in weights::operands(cx, op, &lengths)?.into_iter().enumerate() {
        target.part(&mut cx.b, name, offsets[i], lengths[i]).copy_from(cx, parameter)?;
    }
    Ok(())
}

fn read_into_copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    update_copy(cx, op, |cx, target| read(cx, op, target))
}

fn read_in_place(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let target = Resource::operand(cx, op, "target")?;
    let timepoint = timeline::enqueue(cx, op, |cx| read(cx, op, target))?;
    cx.set_result(op, timepoint)
}
