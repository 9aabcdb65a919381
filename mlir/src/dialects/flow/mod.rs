//! The host ops of IREE's `flow` dialect, which work on tensor values.

mod dispatch;

use super::iree_host::{constants, storage, syntax, tensors, weights};
use super::iree_tensor_ext::bitcast;
use super::prelude::*;
use super::tensor::{empty, splat};

const RESULT: &str = ": type(result) { '{' $sizes '}' }?";
const SAME: &str = "$source : type($source,result) { '{' $dims '}' }? { on $device | to $device }?";
const CONVERT: &str = "$source : type($source) { '{' $dims '}' }? -> type(result) { '{' $sizes '}' }?";
const DISPATCH_OPERANDS: &str = "workload* arguments* argument_sizes* result_sizes*";

pub static OPS: &[OpDef] = &[
    custom("flow.dispatch", DISPATCH_OPERANDS, dispatch::parse, dispatch::outlined),
    custom("flow.dispatch.workgroups", DISPATCH_OPERANDS, dispatch::parse_workgroups, dispatch::workgroups),
    custom("flow.dispatch.region", "result_sizes* workload*", dispatch::parse_region, dispatch::region),
    op("flow.tensor.constant", "", "typed($value) result:$value", constant),
    op("flow.tensor.dynamic_constant", "", "typed($value) -> type(result)", constant),
    op("flow.tensor.empty", "sizes*", RESULT, empty),
    op("flow.tensor.alloca", "sizes*", RESULT, empty),
    op("flow.tensor.splat", "value sizes*", "$value : type(result) { '{' $sizes '}' }?", splat),
    op("flow.tensor.tie_shape", "source dims*", SAME, same),
    op("flow.tensor.clone", "source dims*", SAME, same),
    op("flow.tensor.barrier", "source dims*", SAME, same),
    op("flow.tensor.transfer", "source dims*", SAME, same),
    op("flow.tensor.encode", "source dims* sizes*", CONVERT, same),
    op("flow.tensor.reshape", "source dims* sizes*", CONVERT, bitcast),
    op(
        "flow.tensor.slice",
        "source dims* offsets* lengths* sizes*",
        "$source [ $offsets for $lengths ] : type($source) { '{' $dims '}' }? -> type(result) { '{' $sizes '}' }?",
        slice,
    ),
    custom("flow.tensor.update", "target dims* offsets* update update_dims*", parse_update, update),
    op(
        "flow.tensor.load",
        "source dims* indices*",
        "$source { [ $indices ] }? : type($source) { '{' $dims '}' }? result:element($source)",
        load,
    ),
    op(
        "flow.tensor.store",
        "value target dims* indices*",
        "$value , $target { [ $indices ] }? : type($target,result) { '{' $dims '}' }?",
        store,
    ),
    custom("flow.parameter.load", "scope? keys offsets sizes*", parse_parameter, parameter),
];

fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let attr = op.required_attr("value", Some)?;
    let value = constants::value(cx, attr, op.required_attr("value", Attr::ty)?)?;
    cx.set_result(op, value)
}

/// The operand `which`, whose dynamic sizes must be the operands `dims`.
fn sized_operand(cx: &mut Lowering, op: &Operation, which: &str, dims: &str) -> Result<Tensor> {
    let tensor = cx.operands(op).tensor(which)?;
    tensors::check_stated_sizes(cx, op, &tensor.sizes, cx.operands(op).type_of(which)?, dims)?;
    Ok(tensor)
}

fn same(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = sized_operand(cx, op, "source", "dims")?;
    cx.set_result(op, source)
}

fn slice(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = sized_operand(cx, op, "source", "dims")?;
    let lengths = cx.operands(op).indices("lengths")?;
    let part = tensors::part(cx, op, &source, &lengths)?;
    cx.set_result(op, part)
}

fn parse_update(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$update , $target [ $offsets ] : type($update) { '{' $update_dims '}' }? ->")?;
    let ty = syntax::tied_type(p)?;
    syntax::sizes_of(p, state, &ty, "dims")?;
    state.result_types.push(ty);
    p.attributes(state)
}

fn update(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let update = sized_operand(cx, op, "update", "update_dims")?;
    sized_operand(cx, op, "target", "dims")?;
    let whole = arrays::tensor_init(cx, op, "target")?.writable(cx)?;
    tensors::part(cx, op, &whole, &update.sizes)?.copy_from(cx, &update)?;
    cx.set_result(op, whole)
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = sized_operand(cx, op, "source", "dims")?;
    tensors::load(cx, op, &source)
}

fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    sized_operand(cx, op, "target", "dims")?;
    let target = arrays::tensor_init(cx, op, "target")?.writable(cx)?;
    tensors::store(cx, op, &target)?;
    cx.set_result(op, target)
}

fn parse_parameter(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    weights::parse_reference(p, state)?;
    p.format(state, RESULT)
}

fn parameter(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?;
    let dims = cx.operands(op).indices("sizes")?;
    let length = storage::size(cx, ty, &dims)?;
    let resource = weights::operands(cx, op, &[length])?[0];
    let tensor = storage::read(cx, resource, ty, &dims)?;
    cx.set_result(op, tensor)
}
