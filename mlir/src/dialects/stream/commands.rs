//! The `cmd` phase: command buffers, whose commands work on ranges of resources.

use super::QUEUE;
use crate::dialects::iree_host::binding_ranges::{self, Range};
use crate::dialects::iree_host::dispatch::{Dispatch, Export};
use crate::dialects::iree_host::{Resource, syntax, timeline};
use crate::dialects::prelude::*;
use warpcheck_ir::{Op, Task};

/// The bits of an entry of `resource_accesses`.
const READS: i64 = 1;
const WRITES: i64 = 2;

const RANGE_OPERANDS: &str = "target size offset length";
const RANGE: &str =
    "{ to ( $affinity ) | from ( $affinity ) }? $target [ $offset for $length ] : type($target) '{' $size '}'";

pub static OPS: &[OpDef] = &[
    custom("stream.cmd.execute", "arguments* argument_sizes* after?", parse_execute, execute),
    op("stream.cmd.serial", "", "region", |cx, op| cx.lower_region(op.region(0)?, &[]).map(drop)),
    op("stream.cmd.concurrent", "", "region", concurrent),
    terminator("stream.yield").with_format("values* sizes*", "").parsed_by(parse_yield),
    custom("stream.cmd.dispatch", "workload* arguments* resources* sizes* offsets* lengths*", parse_dispatch, dispatch),
    op(
        "stream.cmd.fill",
        "target size offset length value",
        "$value , $target [ $offset for $length ] : type($value) -> type($target) '{' $size '}'",
        fill,
    ),
    op(
        "stream.cmd.copy",
        "source source_size source_offset target target_size target_offset length",
        "$source [ $source_offset ] , $target [ $target_offset ] , $length : type($source) '{' $source_size '}' \
         -> type($target) '{' $target_size '}'",
        copy,
    ),
    op("stream.cmd.flush", RANGE_OPERANDS, RANGE, check_range),
    op("stream.cmd.invalidate", RANGE_OPERANDS, RANGE, check_range),
    op("stream.cmd.discard", RANGE_OPERANDS, RANGE, check_range),
];

fn parse_execute(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "?once")?;
    p.format(state, QUEUE)?;
    syntax::captures(p, state)?;
    p.region(state)?;
    p.format(state, "=> type(result)")
}

fn parse_yield(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    if p.peek() == b'%' {
        p.format(state, "$values :")?;
        syntax::operand_types(p, state, "values", "sizes")?;
    }
    Ok(())
}

fn execute(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let resources = cx.values.get_all(op.group("arguments"))?;
    let timepoint = timeline::enqueue(cx, op, |cx| cx.lower_region(op.region(0)?, &resources).map(drop))?;
    cx.set_result(op, timepoint)
}

/// Each command is a task of its own, and what follows the region waits for all of them.
fn concurrent(cx: &mut Lowering, op: &Operation) -> Result<()> {
    for command in op.children().filter(|command| !cx.registry.is_terminator(command)) {
        cx.b.span = command.span;
        timeline::task(cx, |cx| cx.nested(|cx| cx.lower_op(command)))?;
    }
    cx.b.span = op.span;
    cx.b.effect(Op::Task(Task::AwaitChildren));
    Ok(())
}

/// `@export[workload](constants : types) { ro %resource[%offset for %length] : type{%size}, … }`.
fn parse_dispatch(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    syntax::entry_points(p, state)?;
    p.format(state, "{ ( $arguments : types($arguments) ) }?")?;
    let accesses = p.list("{}", |p| {
        let access = match p.peek_word() {
            Some("ro") => READS,
            Some("wo") => WRITES,
            Some("rw") => READS | WRITES,
            _ => return Err(p.expected("`ro`, `wo` or `rw`")),
        };
        p.word()?;
        p.format(state, "$resources [ $offsets for $lengths ] : type '{' $sizes '}'")?;
        Ok(access)
    })?;
    state.set("resource_accesses", Attr::of_ints(accesses));
    p.attributes(state)
}

fn dispatch(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let export = Export::of(cx, op)?;
    let resources = op.group("resources");
    let offsets = cx.operands(op).indices("offsets")?;
    let lengths = cx.operands(op).indices("lengths")?;
    let accesses = op.ints("resource_accesses")?;
    let counts = [offsets.len(), lengths.len(), accesses.len()];
    op.require(counts == [resources.len(); 3], "needs a range and an access for each resource")?;
    let mut ranges = Vec::new();
    for (ordinal, &id) in resources.iter().enumerate() {
        let bytes = Resource::used_part(cx, op, id, offsets[ordinal], lengths[ordinal])?;
        ranges.push(Range { bytes, read_only: accesses[ordinal] & WRITES == 0 });
    }
    let workload = cx.operands(op).indices("workload")?;
    let constants = cx.values.get_all(op.group("arguments"))?;
    binding_ranges::dispatch(cx, &export, Dispatch { workload, constants, bindings: Vec::new() }, &ranges)
}

fn fill(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pattern = cx.operands(op).elements("value")?;
    Resource::range(cx, op, "target", "offset", "length")?.fill(cx, &pattern)
}

pub fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Resource::range(cx, op, "source", "source_offset", "length")?;
    Resource::range(cx, op, "target", "target_offset", "length")?.copy_from(cx, source)
}

/// Memory is always coherent, so a command that maintains caches has only its range to check.
fn check_range(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Resource::range(cx, op, "target", "offset", "length").map(drop)
}
