//! The `async` phase: ops on resources that are values of untyped bytes.

use super::{AFFINITY, QUEUE, resources};
use crate::dialects::iree_host::binding_ranges::{self, Range};
use crate::dialects::iree_host::dispatch::{Binding, Dispatch, Export};
use crate::dialects::iree_host::{Resource, constants, syntax, timeline};
use crate::dialects::prelude::*;

const SAME_OPERANDS: &str = "source source_size size";
const SAME: &str = "{ on ( $affinity ) }? $source : type($source) '{' $source_size '}' { from ( $from ) }? -> \
                    { to ( $to ) }? type(result) '{' $size '}'";
const REGION_OPERANDS: &str = "arguments* argument_sizes* result_sizes* after?";

pub static OPS: &[OpDef] = &[
    op("stream.async.alloca", "size", "{ on ( $affinity ) }? : type(result) '{' $size '}'", uninitialized),
    op(
        "stream.async.constant",
        "after? size",
        "{ on ( $affinity ) }? { await ( $after ) }? : type(result) '{' $size '}' = typed($value)",
        constant,
    ),
    op(
        "stream.async.splat",
        "after? value size",
        "{ on ( $affinity ) }? { await ( $after ) }? $value : type($value) -> type(result) '{' $size '}'",
        splat,
    ),
    op("stream.async.clone", SAME_OPERANDS, SAME, same),
    op("stream.async.transfer", SAME_OPERANDS, SAME, same),
    op("stream.async.cast", SAME_OPERANDS, SAME, same),
    op(
        "stream.async.barrier",
        "source size",
        "{ on ( $affinity ) }? $source : type($source,result) '{' $size '}'",
        same,
    ),
    op(
        "stream.async.slice",
        "source source_size offset end size",
        "{ on ( $affinity ) }? $source [ $offset to $end ] : type($source) '{' $source_size '}' -> type(result) '{' $size '}'",
        |cx, op| {
            let part = Resource::range(cx, op, "source", "offset", "size")?;
            cx.set_result(op, part)
        },
    ),
    custom("stream.async.fill", "target size offset end length value", parse_fill, fill),
    custom("stream.async.update", "target size offset end update length", parse_update, update),
    custom(
        "stream.async.copy",
        "target size offset end source source_size source_offset source_end length",
        parse_copy,
        copy,
    ),
    op(
        "stream.async.load",
        "source size offset",
        "$source [ $offset ] : type($source) '{' $size '}' -> type(result)",
        resources::load,
    ),
    custom("stream.async.store", "target size offset value", parse_store, store),
    custom(
        "stream.async.dispatch",
        "workload* arguments* argument_sizes* offsets* ends* lengths* result_sizes*",
        parse_dispatch,
        dispatch,
    ),
    custom("stream.async.execute", REGION_OPERANDS, parse_execute, region),
    custom("stream.async.concurrent", REGION_OPERANDS, parse_region, region),
];

/// An unwritten resource of the operand `size`.
pub fn new_resource(cx: &mut Lowering, op: &Operation) -> Result<Resource> {
    Ok(Resource::temporary(cx, cx.operands(op).index("size")?))
}

pub fn uninitialized(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let resource = new_resource(cx, op)?;
    cx.set_result(op, resource)
}

pub fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let resource = constants::resource(cx, "a constant", op.required_attr("value", Some)?)?;
    cx.set_result(op, resource)
}

pub fn splat(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let resource = new_resource(cx, op)?;
    resource.fill(cx, &cx.operands(op).elements("value")?)?;
    cx.set_result(op, resource)
}

/// The result has the bytes of the operand `source`. Nothing updates either in place, so they share their memory.
pub fn same(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let zero = cx.b.index(0);
    let resource = Resource::used_part(cx, op, "source", zero, cx.operands(op).index("size")?)?;
    cx.set_result(op, resource)
}

/// `%target as type{%size}`.
pub fn parse_tied_target(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    let ty = syntax::tied_type(p)?;
    state.result_types.push(ty);
    p.format(state, "'{' $size '}'")
}

/// Sets the op's first result to a copy of its operand `target`, which `change` has updated.
pub fn update_copy<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    change: impl FnOnce(&mut Lowering<'m>, Resource) -> Result<()>,
) -> Result<()> {
    let copy = Resource::operand(cx, op, "target")?.copy(cx)?;
    change(cx, copy)?;
    set_results_and_timepoint(cx, op, vec![copy.into()])
}

/// Sets the op's results to `vals`, followed by a timepoint that has been reached if it has one.
pub fn set_results_and_timepoint(cx: &mut Lowering, op: &Operation, mut vals: Vec<Val>) -> Result<()> {
    if op.results.len() > vals.len() {
        vals.push(timeline::immediate(&mut cx.b).into());
    }
    cx.set_results(op, &vals)
}

/// The part of `target`, a copy of that operand, which the operands `offset` and `length` name.
fn updated_part(cx: &mut Lowering, op: &Operation, target: Resource) -> Result<Resource> {
    let offset = cx.operands(op).index("offset")?;
    let length = cx.operands(op).index("length")?;
    let name = cx.operands(op).name("target")?;
    Ok(target.part(&mut cx.b, name, offset, length))
}

fn parse_fill(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ on ( $affinity ) }? $value , $target [ $offset to $end for $length ] : type($value) ->")?;
    parse_tied_target(p, state)
}

fn fill(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pattern = cx.operands(op).elements("value")?;
    update_copy(cx, op, |cx, target| updated_part(cx, op, target)?.fill(cx, &pattern))
}

fn parse_update(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ on ( $affinity ) }? $update , $target [ $offset to $end ] : type($update) '{' $length '}' ->")?;
    parse_tied_target(p, state)
}

fn update(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let update = Resource::operand(cx, op, "update")?;
    update_copy(cx, op, |cx, target| updated_part(cx, op, target)?.copy_from(cx, update))
}

fn parse_copy(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        "{ on ( $affinity ) }? $source [ $source_offset to $source_end ] , $target [ $offset to $end ] , $length \
         : type($source) '{' $source_size '}' ->",
    )?;
    parse_tied_target(p, state)
}

fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Resource::range(cx, op, "source", "source_offset", "length")?;
    update_copy(cx, op, |cx, target| updated_part(cx, op, target)?.copy_from(cx, source))
}

fn parse_store(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$value , $target [ $offset ] : type($value) ->")?;
    parse_tied_target(p, state)
}

fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    update_copy(cx, op, |cx, target| resources::store(cx, op, target))
}

/// Each resource among the operands is followed by `[%offset to %end for %length]`.
fn parse_dispatch(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, AFFINITY)?;
    syntax::entry_points(p, state)?;
    p.list("()", |p| {
        state.add("arguments", [p.operand()?]);
        p.format(state, "{ [ $offsets to $ends for $lengths ] }?")
    })?;
    syntax::function_type(p, state)
}

fn dispatch(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let offsets = cx.operands(op).indices("offsets")?;
    let lengths = cx.operands(op).indices("lengths")?;
    dispatch_on_values(cx, op, offsets.into_iter().zip(lengths))
}

/// Lowers a dispatch of the `tensor` or the `async` phase. `ranges` has the offset and the length that it binds of each
/// resource among its `arguments`. Those that it has no entry for are bound whole.
pub fn dispatch_on_values(
    cx: &mut Lowering,
    op: &Operation,
    mut ranges: impl Iterator<Item = (Value, Value)>,
) -> Result<()> {
    let export = Export::of(cx, op)?;
    let tied = syntax::tied_operands(op)?;
    let mut dispatch = Dispatch { workload: cx.operands(op).indices("workload")?, ..Dispatch::default() };
    let mut arguments = cx.values.get_all(op.group("arguments"))?;
    let mut bound = Vec::new();
    let mut are_whole = true;
    for (position, argument) in arguments.iter_mut().enumerate() {
        let Some(mut resource) = Resource::from_val(&cx.b, argument) else {
            dispatch.constants.push(argument.clone());
            continue;
        };
        let is_updated = tied.contains(&Some(position));
        if is_updated {
            resource = resource.copy(cx)?;
            *argument = resource.into();
        }
        if let Some((offset, length)) = ranges.next() {
            are_whole &= length == resource.size;
            resource = resource.part(&mut cx.b, cx.values.name(op.group("arguments")[position]), offset, length);
        }
        bound.push(Range { bytes: resource, read_only: !is_updated });
    }
    let sizes = cx.operands(op).indices("result_sizes")?;
    let mut results = Vec::new();
    for (tied, size) in tied.into_iter().zip(sizes) {
        results.push(match tied {
            Some(position) => arguments[position].clone(),
            None => {
                let bytes = Resource::temporary(cx, size);
                bound.push(Range { bytes, read_only: false });
                bytes.into()
            }
        });
    }
    // Guarding a range keeps its buffer from being freed, so a dispatch of whole resources goes unguarded.
    if are_whole {
        let binding = |range: &Range| Binding { start: range.bytes.start, read_only: range.read_only, tensor: None };
        dispatch.bindings = bound.iter().map(binding).collect();
        dispatch.lower(cx, &export)?;
    } else {
        binding_ranges::dispatch(cx, &export, dispatch, &bound)?;
    }
    cx.set_results(op, &results)
}

fn parse_region(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, QUEUE)?;
    syntax::captures(p, state)?;
    if p.eat("->") {
        syntax::results(p, state, syntax::tied_result)?;
    }
    p.region(state)?;
    p.attributes(state)
}

fn parse_execute(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    parse_region(p, state)?;
    p.format(state, "=> type(result)")
}

fn region(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let arguments = cx.values.get_all(op.group("arguments"))?;
    let mut yielded = cx.lower_region(op.region(0)?, &arguments)?;
    // The resources are followed by their sizes.
    yielded.truncate(yielded.len() / 2);
    set_results_and_timepoint(cx, op, yielded)
}
