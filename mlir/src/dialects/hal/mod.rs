//! How IREE's `hal`, `stream` and `flow` dialects wrap a kernel, and pass it its buffers and its ids.

mod binding;
mod constants;
mod entry;
mod grid;
pub mod host;

pub use binding::{binding_as_array, binding_start, is_read_only};
pub use constants::push_constants;
pub use entry::IreeConvention;

use super::prelude::*;
use warpcheck_ir::Id;

const EXECUTABLE: &str = "{ private | public }? ?lazy symbol region";
const EXPORT: &str = "symbol { as ( $alias ) }? { workgroups arguments -> ( type , type , type ) region }?";
const ID: &str = "[ $dimension ] { upper_bound $upper_bound }? : type(result)";

pub static OPS: &[OpDef] = &[
    declaration("hal.executable", "", EXECUTABLE),
    declaration("hal.executable.source", "", EXECUTABLE),
    declaration("hal.executable.variant", "", "symbol clauses region"),
    declaration("hal.executable.export", "", "").parsed_by(parse_export),
    declaration("stream.executable", "", EXECUTABLE),
    declaration("stream.executable.export", "", EXPORT),
    declaration("flow.executable", "", EXECUTABLE),
    declaration("flow.executable.export", "", EXPORT),
    declaration("iree_codegen.dispatch_config", "", "$function_ref clauses { region }?"),
    terminator("hal.return"),
    terminator("stream.return"),
    terminator("flow.return"),
    op(
        "hal.interface.binding.subspan",
        "offset? sizes*",
        "clauses { offset ( $offset ) }? clauses : type(result) { '{' $sizes '}' }?",
        binding::of_interface,
    ),
    op(
        "stream.binding.subspan",
        "binding offset sizes*",
        "$binding [ $offset ] : type($binding) -> type(result) { '{' $sizes '}' }?",
        binding::of_argument,
    ),
    op("flow.dispatch.tie_shape", "source sizes*", "$source : type(result) { '{' $sizes '}' }?", binding::tie_shape),
    op("hal.interface.constant.load", "", "{ [ $ordinal ] }? clauses : type(result)", constants::load),
    op("hal.interface.workgroup.id", "", ID, |cx, op| id(cx, op, Id::Workgroup)),
    op("hal.interface.workgroup.count", "", ID, |cx, op| id(cx, op, Id::GridSize)),
    op("hal.interface.workgroup.size", "", ID, |cx, op| id(cx, op, Id::BlockSize)),
    op("stream.dispatch.workgroup.id", "", ID, |cx, op| id(cx, op, Id::Workgroup)),
    op("stream.dispatch.workgroup.count", "", ID, |cx, op| id(cx, op, Id::GridSize)),
    op("stream.dispatch.workgroup.size", "", ID, |cx, op| id(cx, op, Id::BlockSize)),
    op("flow.dispatch.workgroup.id", "", ID, |cx, op| id(cx, op, Id::Workgroup)),
    op("flow.dispatch.workgroup.count", "", ID, |cx, op| id(cx, op, Id::GridSize)),
    op("flow.dispatch.workgroup.size", "", ID, |cx, op| id(cx, op, Id::BlockSize)),
];

/// The region that counts workgroups comes last. Before version 3.5 it has no word and no arguments before it.
fn parse_export(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "symbol { ordinal ( $ordinal ) }? { layout ( $layout ) }?")?;
    p.format(state, "{ condition arguments -> type region }? { fallback ( $condition_fallback ) }?")?;
    p.format(state, "{ count arguments -> ( type , type , type ) }? { region }?")
}

fn id(cx: &mut Lowering, op: &Operation, id: fn(u8) -> Id) -> Result<()> {
    let axis = op.required_attr("dimension", |axis| u8::try_from(axis.int()?).ok().filter(|&axis| axis < 3))?;
    super::gpu::set_id_result(cx, op, id(axis))
}
