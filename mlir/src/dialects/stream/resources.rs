//! Ops that allocate resources, make them of constants, and let the host read and write them.

use super::{AFFINITY, QUEUE};
use crate::dialects::iree_host::{Resource, constants, syntax, timeline};
use crate::dialects::prelude::*;

/// What `stream.resource.pack` aligns its slices to, as IREE does by default.
const SLICE_ALIGNMENT: i64 = 64;

pub static OPS: &[OpDef] = &[
    op("stream.resource.alloc", "size", "?uninitialized { on ( $affinity ) }? : type(result) '{' $size '}'", alloc),
    op(
        "stream.resource.alloca",
        "size after?",
        "uninitialized ?indeterminate { on ( $affinity ) }? { await ( $after ) => | : } type(result) '{' $size '}' \
         => type(result)",
        alloca,
    ),
    op(
        "stream.resource.dealloca",
        "resource size after?",
        "?origin { on ( $affinity ) }? { await ( $after ) => }? $resource : type($resource) '{' $size '}' => type(result)",
        dealloca,
    ),
    op("stream.resource.size", "resource", "$resource : type($resource) result:index", |cx, op| {
        cx.set_result(op, Resource::operand(cx, op, "resource")?.size)
    }),
    op(
        "stream.resource.subview",
        "source source_size offset length",
        "$source [ $offset ] : type($source) '{' $source_size '}' -> type(result) '{' $length '}'",
        subview,
    ),
    op(
        "stream.resource.try_map",
        "source offset length",
        "{ on ( $affinity ) }? $source [ $offset ] : type($source) -> type(result) , type(result) '{' $length '}'",
        try_map,
    ),
    op(
        "stream.resource.load",
        "source size offset",
        "$source [ $offset ] : type($source) '{' $size '}' -> type(result)",
        load,
    ),
    op(
        "stream.resource.store",
        "target size offset value",
        "$value , $target [ $offset ] : type($value) -> type($target) '{' $size '}'",
        |cx, op| store(cx, op, Resource::operand(cx, op, "target")?),
    ),
    custom("stream.resource.pack", "offset? sizes*", parse_pack, pack),
    custom("stream.resource.constants", "sizes*", parse_constants, upload_constants),
    op(
        "stream.file.constant",
        "source size offset length",
        "{ on ( $affinity ) }? $source [ $offset for $length ] : type($source) '{' $size '}' -> type(result)",
        subview,
    ),
    custom("stream.file.read", "source source_offset target size target_offset length after?", parse_read, read_file),
];

/// What reports call the resource that `op` allocates.
fn result_name<'m>(cx: &Lowering<'m>, op: &Operation) -> &'m str {
    op.results.first().map_or("", |result| cx.values.name(result.id))
}

fn alloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let resource = Resource::allocate(cx, result_name(cx, op), cx.operands(op).index("size")?);
    if !op.flag("uninitialized") {
        let zero = cx.b.constant(ir::Type::I8, 0);
        resource.fill(cx, &[zero])?;
    }
    cx.set_result(op, resource)
}

fn alloca(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let size = cx.operands(op).index("size")?;
    let mut results = Vec::new();
    let timepoint = timeline::enqueue(cx, op, |cx| {
        results.push(Resource::allocate_on_queue(cx, result_name(cx, op), size).into());
        Ok(())
    })?;
    results.push(timepoint.into());
    cx.set_results(op, &results)
}

fn dealloca(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let resource = Resource::operand(cx, op, "resource")?;
    let name = cx.operands(op).name("resource")?;
    let timepoint = timeline::enqueue(cx, op, |cx| resource.deallocate_on_queue(cx, name))?;
    cx.set_result(op, timepoint)
}

/// A part of the operand `source`. Taking it is no use of the memory, so it may come before the memory is ready.
fn view(cx: &mut Lowering, op: &Operation) -> Result<Resource> {
    let source = Resource::operand(cx, op, "source")?;
    let offset = cx.operands(op).index("offset")?;
    let length = cx.operands(op).index("length")?;
    let name = cx.operands(op).name("source")?;
    Ok(source.part(&mut cx.b, name, offset, length))
}

fn subview(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let part = view(cx, op)?;
    cx.set_result(op, part)
}

/// The mapping always succeeds, so that a model's weights are never copied.
fn try_map(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mapped = view(cx, op)?;
    let did_map = cx.b.bool(true);
    cx.set_results(op, &[did_map.into(), mapped.into()])
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?;
    let scalar = ty.scalar()?;
    let count = cx.budget.scalar_count(ty)?;
    let length = cx.b.index(count as i64 * i64::from(scalar.bytes()));
    let offset = cx.operands(op).index("offset")?;
    let bytes = Resource::used_part(cx, op, "source", offset, length)?;
    let values = cx.b.load(bytes.start.access(None), scalar, count);
    cx.set_result(op, values)
}

/// Stores the operand `value` to `target`, at the operand `offset`.
pub fn store(cx: &mut Lowering, op: &Operation, target: Resource) -> Result<()> {
    let values = cx.operands(op).elements("value")?;
    let length = values.iter().map(|&value| i64::from(cx.b.type_of(value).bytes())).sum();
    let length = cx.b.index(length);
    let offset = cx.operands(op).index("offset")?;
    let name = cx.operands(op).name("target")?;
    target.check_live(cx, name);
    let bytes = target.part(&mut cx.b, name, offset, length);
    cx.b.store(bytes.start.access(None), &values);
    Ok(())
}

/// `slices({ [first, last] = %size, … }) : index`.
fn parse_pack(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, AFFINITY)?;
    p.format(state, "{ offset ( $offset ) }?")?;
    p.expect("slices")?;
    p.expect("(")?;
    let sizes = p.list("{}", |p| {
        p.list("[]", Parser::integer)?;
        p.expect("=")?;
        p.operand()
    })?;
    state.result_types.extend(vec![Type::index(); sizes.len()]);
    state.add("sizes", sizes);
    p.format(state, ") : type(result)")
}

/// Any layout is right in which live slices do not overlap. In this one none do.
fn pack(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut end = cx.operands(op).indices("offset")?.first().copied().unwrap_or(cx.b.index(0));
    let mut results = Vec::new();
    for size in cx.operands(op).indices("sizes")? {
        results.push(end);
        let unaligned = cx.b.add(end, size);
        end = indexing::align_up(&mut cx.b, unaligned, SLICE_ALIGNMENT);
    }
    results.insert(0, end);
    cx.set_scalar_results(op, &results)
}

/// `: type{%size} = value, … => !stream.timepoint`.
fn parse_constants(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ on ( $affinity ) }? :")?;
    let values = p.separated(|p| {
        let ty = syntax::sized_type(p, state, "sizes")?;
        state.result_types.push(ty);
        p.expect("=")?;
        p.typed_attribute()
    })?;
    state.set("values", Attr::Array(values.into()));
    p.format(state, "=> type(result)")
}

fn upload_constants(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut results = Vec::new();
    for (value, result) in op.required_attr("values", Attr::array)?.iter().zip(&op.results) {
        let constant = constants::resource(cx, "a constant", value)?;
        results.push(constant.upload(cx, &result.ty)?.into());
    }
    results.push(timeline::immediate(&mut cx.b).into());
    cx.set_results(op, &results)
}

fn parse_read(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, QUEUE)?;
    p.format(
        state,
        "{ : }? $source [ $source_offset ] , $target [ $target_offset ] , $length : type($source) -> type($target) \
         '{' $size '}' => type(result)",
    )
}

fn read_file(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let timepoint = timeline::enqueue(cx, op, |cx| super::commands::copy(cx, op))?;
    cx.set_result(op, timepoint)
}
