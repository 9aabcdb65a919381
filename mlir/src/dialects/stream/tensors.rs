//! The `tensor` phase: ops on resources that are values, and that state the tensor which each holds.

use super::AFFINITY;
use super::asynchronous::{self, dispatch_on_values, new_resource, parse_tied_target, same, update_copy};
use crate::dialects::iree_host::bitcast::reinterpret;
use crate::dialects::iree_host::encoding::Layout;
use crate::dialects::iree_host::{Resource, storage, syntax, tensors};
use crate::dialects::prelude::*;

const CONVERT_OPERANDS: &str = "source source_dims* source_size result_dims* size";
const CONVERT: &str = "{ on ( $affinity ) }? $source : $source_encoding { '{' $source_dims '}' }? in type($source) \
                       '{' $source_size '}' -> $result_encoding { '{' $result_dims '}' }? in type(result) '{' $size '}'";

pub static OPS: &[OpDef] = &[
    op(
        "stream.tensor.import",
        "source result_dims* size",
        "{ on ( $affinity ) }? ?consume $source : type($source) -> $result_encoding { '{' $result_dims '}' }? \
         in type(result) '{' $size '}'",
        import,
    ),
    op(
        "stream.tensor.export",
        "source source_dims* size",
        "{ on ( $affinity ) }? $source : $source_encoding { '{' $source_dims '}' }? in type($source) '{' $size '}' \
         -> type(result)",
        export,
    ),
    op("stream.tensor.sizeof", "dims*", "{ on ( $affinity ) }? $encoding { '{' $dims '}' }? : type(result)", size_of),
    op(
        "stream.tensor.empty",
        "result_dims* size",
        "{ on ( $affinity ) }? : $result_encoding { '{' $result_dims '}' }? in type(result) '{' $size '}'",
        asynchronous::uninitialized,
    ),
    op(
        "stream.tensor.constant",
        "result_dims*",
        "{ on ( $affinity ) }? : $result_encoding { '{' $result_dims '}' }? in type(result) = typed($value)",
        asynchronous::constant,
    ),
    op(
        "stream.tensor.splat",
        "value result_dims* size",
        "{ on ( $affinity ) }? $value : type($value) -> $result_encoding { '{' $result_dims '}' }? in type(result) '{' $size '}'",
        splat,
    ),
    op("stream.tensor.clone", CONVERT_OPERANDS, CONVERT, same),
    op("stream.tensor.encode", CONVERT_OPERANDS, CONVERT, |cx, op| {
        let source = operand(cx, op, "source")?;
        set_result(cx, op, &source)
    }),
    op(
        "stream.tensor.slice",
        "source source_dims* source_size offsets* lengths* result_dims* size",
        "{ on ( $affinity ) }? $source [ $offsets for $lengths ] : $source_encoding { '{' $source_dims '}' }? \
         in type($source) '{' $source_size '}' -> $result_encoding { '{' $result_dims '}' }? in type(result) '{' $size '}'",
        slice,
    ),
    custom("stream.tensor.fill", "target target_dims* size offsets* lengths* value", parse_fill, fill),
    custom(
        "stream.tensor.update",
        "target target_dims* size offsets* update update_dims* update_size",
        parse_update,
        update,
    ),
    op(
        "stream.tensor.load",
        "source source_dims* size indices*",
        "$source { [ $indices ] }? : $source_encoding { '{' $source_dims '}' }? in type($source) '{' $size '}' -> type(result)",
        |cx, op| {
            let source = operand(cx, op, "source")?;
            tensors::load(cx, op, &source)
        },
    ),
    custom("stream.tensor.store", "target target_dims* size indices* value", parse_store, |cx, op| {
        update_tensor(cx, op, |cx, target| tensors::store(cx, op, target))
    }),
    custom(
        "stream.tensor.dispatch",
        "workload* arguments* argument_sizes* argument_dims* result_sizes* result_dims*",
        parse_dispatch,
        |cx, op| dispatch_on_values(cx, op, std::iter::empty()),
    ),
];

/// The tensor type that the op states for its `role`, such as "source", and the dynamic sizes of that type.
fn encoding<'a>(cx: &Lowering, op: &'a Operation, role: &str) -> Result<(&'a Type, Values)> {
    let ty = op.required_attr(&format!("{role}_encoding"), Attr::ty)?;
    Ok((ty, cx.operands(op).indices(&format!("{role}_dims"))?))
}

/// The tensor that the operand `role` holds.
fn operand(cx: &mut Lowering, op: &Operation, role: &str) -> Result<Tensor> {
    let (ty, dims) = encoding(cx, op, role)?;
    let resource = Resource::operand(cx, op, role)?;
    storage::read(cx, resource, ty, &dims)
}

/// Sets the op's result to a new resource that holds the bits of `tensor`.
fn set_result(cx: &mut Lowering, op: &Operation, tensor: &Tensor) -> Result<()> {
    let resource = new_resource(cx, op)?;
    store_result(cx, op, tensor, resource)
}

fn store_result(cx: &mut Lowering, op: &Operation, tensor: &Tensor, resource: Resource) -> Result<()> {
    let (ty, dims) = encoding(cx, op, "result")?;
    let sizes = indexing::mixed_list(&mut cx.b, ty.shape(), &dims)?;
    let tensor = reinterpret(cx, op, tensor.clone(), ty.element(), &sizes)?;
    storage::write(cx, resource, ty, &tensor)?;
    cx.set_result(op, resource)
}

/// An argument is copied, so that it stays as it was given at every stage.
fn import(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let size = cx.operands(op).index("size")?;
    if let Val::MemRef(exported) = cx.operands(op).get("source")? {
        let resource = Resource::permanent(cx, exported.base, size);
        return cx.set_result(op, resource);
    }
    let source = storage::contents(cx, op, "source")?;
    let resource = Resource::allocate(cx, cx.operands(op).name("source")?, size);
    store_result(cx, op, &source, resource)
}

/// Nothing is read here, since a result may be exported before it is ready.
fn export(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (ty, dims) = encoding(cx, op, "source")?;
    let resource = Resource::operand(cx, op, "source")?;
    let length = storage::size(cx, ty, &dims)?;
    let zero = cx.b.index(0);
    let name = cx.operands(op).name("source")?;
    let resource = resource.part(&mut cx.b, name, zero, length);
    let tensor = storage::read(cx, resource, ty, &dims)?;
    match tensor.memory() {
        Some(memref) if !op.result_type()?.is_tensor() => cx.set_result(op, memref.clone()),
        _ => cx.set_result(op, tensor),
    }
}

fn size_of(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let dims = cx.operands(op).indices("dims")?;
    let size = storage::size(cx, op.required_attr("encoding", Attr::ty)?, &dims)?;
    cx.set_result(op, size)
}

fn splat(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (ty, dims) = encoding(cx, op, "result")?;
    // IREE narrows the value to the shortest pattern that gives the same bytes.
    if cx.operands(op).type_of("value")? != ty.element() {
        return asynchronous::splat(cx, op);
    }
    let sizes = indexing::mixed_list(&mut cx.b, ty.shape(), &dims)?;
    let value = cx.operands(op).scalars_of_type("value", ty.element())?;
    set_result(cx, op, &Tensor::splat(ty.element(), &sizes, &value))
}

fn slice(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = operand(cx, op, "source")?;
    let lengths = cx.operands(op).indices("lengths")?;
    let part = tensors::part(cx, op, &source, &lengths)?;
    set_result(cx, op, &part)
}

/// `tensor<…>{%dims} in %target as type{%size}`.
fn parse_target(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$target_encoding { '{' $target_dims '}' }? in")?;
    parse_tied_target(p, state)
}

/// [`update_copy`], with the copy as a writable tensor.
fn update_tensor<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    change: impl FnOnce(&mut Lowering<'m>, &Tensor) -> Result<()>,
) -> Result<()> {
    let (ty, dims) = encoding(cx, op, "target")?;
    if Layout::of(ty)?.is_some() {
        return Err(op.unsupported("on a tensor with an encoding"));
    }
    update_copy(cx, op, |cx, copy| {
        let memref = storage::view(&mut cx.b, copy.start, ty, &dims)?;
        let target = cx.buffers.in_place(memref);
        change(cx, &target)
    })
}

fn parse_fill(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ on ( $affinity ) }? $value , $target { [ $offsets for $lengths ] }? : type($value) ->")?;
    parse_target(p, state)
}

fn fill(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let lengths = cx.operands(op).indices("lengths")?;
    update_tensor(cx, op, |cx, target| {
        let value = cx.operands(op).scalars_of_type("value", &target.element)?;
        tensors::part(cx, op, target, &lengths)?.copy_from(cx, &Tensor::splat(&target.element, &lengths, &value))
    })
}

fn parse_update(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        "{ on ( $affinity ) }? $update , $target [ $offsets ] : $update_encoding { '{' $update_dims '}' }? \
         in type($update) '{' $update_size '}' ->",
    )?;
    parse_target(p, state)
}

fn update(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let update = operand(cx, op, "update")?;
    update_tensor(cx, op, |cx, target| tensors::part(cx, op, target, &update.sizes)?.copy_from(cx, &update))
}

fn parse_store(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$value , $target { [ $indices ] }? : type($value) ->")?;
    parse_target(p, state)
}

/// Each resource in its type comes after `tensor<…>{%dims} in`.
fn parse_dispatch(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, AFFINITY)?;
    syntax::entry_points(p, state)?;
    p.format(state, "( $arguments ) :")?;
    let types = p.list("()", |p| {
        parse_encoding(p, state, "argument_dims")?;
        syntax::sized_type(p, state, "argument_sizes")
    })?;
    p.check_types(&state.group("arguments"), &types)?;
    p.expect("->")?;
    syntax::results(p, state, |p, state| {
        parse_encoding(p, state, "result_dims")?;
        syntax::tied_result(p, state)
    })
}

fn parse_encoding(p: &mut Parser, state: &mut OperationState, dims: &str) -> Result<()> {
    if p.sees("tensor") {
        syntax::sized_type(p, state, dims)?;
        p.expect("in")?;
    }
    Ok(())
}
