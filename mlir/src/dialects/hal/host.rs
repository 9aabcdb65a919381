//! The `hal` ops with which a program takes its arguments and gives its results, before the HAL stage.

use crate::dialects::builtin::forward_first;
use crate::dialects::iree_host::bitcast::reinterpret;
use crate::dialects::iree_host::timeline::{self, Fence};
use crate::dialects::iree_host::{storage, syntax};
use crate::dialects::prelude::*;
use crate::syntax::Signedness;
use warpcheck_ir::{FindingKind, Float, Message};

const VIEW_QUERY: &str = "< $view : type($view) > : type(result)";

pub static OPS: &[OpDef] = &[
    custom("hal.tensor.import", "source dims* fences? offset?", parse_import, import),
    custom("hal.tensor.export", "source dims*", parse_export, export),
    op(
        "hal.tensor.alias",
        "source dims* storage fences?",
        "{ on ( $affinity ) }? { wait ( $fences ) => }? $source : type($source,result) { '{' $dims '}' }? \
         to $storage : type($storage)",
        forward_first,
    ),
    op(
        "hal.tensor.barrier",
        "sources* fences",
        "join ( $sources : types($sources,result) ) => $fences : type($fences)",
        barrier,
    ),
    op("hal.buffer_view.dim", "view", "< $view : type($view) > [ $index ] : type(result)", dim),
    op("hal.buffer_view.rank", "view", VIEW_QUERY, |cx, op| {
        let rank = storage::contents(cx, op, "view")?.rank();
        let rank = cx.b.index(rank as i64);
        cx.set_result(op, rank)
    }),
    op("hal.buffer_view.buffer", "view", VIEW_QUERY, forward_first),
    op(
        "hal.buffer_view.assert",
        "view element encoding sizes*",
        "< $view : type($view) > message ( $message ) shape ( [ $sizes ] ) 'type' ( $element ) encoding ( $encoding )",
        assert_shape,
    ),
    op("hal.element_type", "", "< $type > : type(result)", element_type),
    op("hal.encoding_type", "", "< $encoding > : type(result)", |cx, op| {
        let dense_row_major = cx.b.int(ir::Type::I32, 1);
        cx.set_result(op, dense_row_major)
    }),
    op("hal.devices.get", "index", "$index : type(result)", |cx, op| cx.set_result(op, Val::Token)),
    op("hal.device.resolve", "", "{ on ( $affinity ) }? : type(result)", |cx, op| cx.set_result(op, Val::Token)),
    op("hal.fence.create", "device", "device ( $device : type($device) ) flags ( $flags ) : type(result)", |cx, op| {
        let fence = Fence::new(&mut cx.b);
        cx.set_result(op, fence)
    }),
    op("hal.fence.join", "fences*", "at ( [ $fences ] ) { flags ( $flags ) }? -> type(result)", |cx, op| {
        let timepoint = Fence::join(cx, op)?;
        let fence = Fence::at(&mut cx.b, timepoint);
        cx.set_result(op, fence)
    }),
    op("hal.fence.signal", "fences", "< $fences : type($fences) >", signal_now),
    op(
        "hal.fence.await",
        "timeout fences*",
        "until ( [ $fences ] ) timeout_millis ( $timeout ) { flags ( $flags ) }? : type(result)",
        |cx, op| {
            Fence::wait_for_all(cx, op)?;
            let ok = cx.b.int(ir::Type::I32, 0);
            cx.set_result(op, ok)
        },
    ),
];

/// `encoding as type` or `type`, with its `dims`. Sets the attribute `name` to the encoding, and returns the type.
fn aliased_type(p: &mut Parser, state: &mut OperationState, name: &str) -> Result<Type> {
    let encoding = p.ty()?;
    let ty = if p.eat("as") { p.ty()? } else { encoding.clone() };
    state.set(name, Attr::Type(encoding));
    syntax::sizes_of(p, state, &ty, "dims")?;
    Ok(ty)
}

fn parse_import(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        "{ on ( $affinity ) }? { wait ( $fences ) => }? ?consume $source { offset ( $offset ) }? { $name }? \
         : type($source) ->",
    )?;
    let ty = aliased_type(p, state, "target_encoding")?;
    state.result_types.push(ty);
    p.attributes(state)
}

fn parse_export(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ on ( $affinity ) }? $source { $name }? :")?;
    let ty = aliased_type(p, state, "source_encoding")?;
    p.check_types(&state.group("source"), &[ty])?;
    p.format(state, "-> type(result)")
}

/// The operand `source` as a tensor of type `ty`, whose dynamic sizes are the operands `dims`.
fn source_as(cx: &mut Lowering, op: &Operation, ty: &Type) -> Result<Tensor> {
    let source = storage::contents(cx, op, "source")?;
    let dims = cx.operands(op).indices("dims")?;
    let sizes = indexing::mixed_list(&mut cx.b, ty.shape(), &dims)?;
    reinterpret(cx, op, source, ty.element(), &sizes)
}

fn import(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.optional("offset").is_some() {
        return Err(op.unsupported("with an offset"));
    }
    Fence::wait_for_all(cx, op)?;
    let tensor = source_as(cx, op, op.result_type()?)?;
    cx.set_result(op, tensor)
}

fn export(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let tensor = source_as(cx, op, op.required_attr("source_encoding", Attr::ty)?)?;
    cx.set_result(op, tensor)
}

/// Tensor values are complete as soon as they exist.
fn barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    signal_now(cx, op)?;
    cx.set_results(op, &cx.values.get_all(op.group("sources"))?)
}

fn signal_now(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let now = timeline::immediate(&mut cx.b);
    Fence::signal_all(cx, op, now)
}

fn dim(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let sizes = storage::contents(cx, op, "view")?.sizes;
    let size = usize::try_from(op.int("index")?).ok().and_then(|index| sizes.get(index));
    cx.set_result(op, *size.ok_or_else(|| op.invalid("asks for a dimension that its buffer view lacks"))?)
}

/// The types of arguments are taken from the program, so only their sizes can be wrong.
fn assert_shape(cx: &mut Lowering, op: &Operation) -> Result<()> {
    // An argument that is never imported has no shape to check.
    if let Val::Pointer(_) = cx.operands(op).get("view")? {
        return Ok(());
    }
    let actual = storage::contents(cx, op, "view")?.sizes;
    let stated = cx.operands(op).indices("sizes")?;
    op.require(actual.len() == stated.len(), "states another rank than its buffer view has")?;
    let name = Message::escape(op.text("message")?);
    for (dim, (actual, stated)) in actual.into_iter().zip(stated).enumerate() {
        let differs = cx.b.compare(Compare::Ne, actual, stated);
        cx.b.check(differs, FindingKind::Assertion, || {
            Message::new(format!("dimension {dim} of {name} is %d, and must be %d"), &[actual, stated])
        });
    }
    Ok(())
}

/// The runtime's `iree_hal_element_type_t`: the kind of number in the top byte, and its bits in the lowest.
fn element_type(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.required_attr("type", Attr::ty)?;
    let scalar = ty.scalar()?;
    let (kind, bits) = match (ty.kind(), scalar) {
        (TypeKind::Complex(_), _) => (0x23, 2 * scalar.bits()),
        (_, ir::Type::BOOL) => (0x13, 8),
        (_, ir::Type::Float(format)) => (float_kind(format), scalar.bits()),
        (TypeKind::Int(_, Signedness::Signed), _) => (0x11, scalar.bits()),
        (TypeKind::Int(_, Signedness::Unsigned), _) => (0x12, scalar.bits()),
        _ => (0x10, scalar.bits()),
    };
    let code = cx.b.constant(ir::Type::I32, (kind << 24 | bits).into());
    cx.set_result(op, code)
}

fn float_kind(format: Float) -> u32 {
    match format {
        Float::F16 | Float::F32 | Float::F64 => 0x21,
        Float::BF16 => 0x22,
        Float::F8E5M2 => 0x24,
        Float::F8E4M3FN => 0x25,
        Float::F8E5M2FNUZ => 0x26,
        Float::F8E4M3FNUZ => 0x27,
        Float::F8E8M0FNU => 0x28,
        _ => 0,
    }
}
