//! Buffer resources made from memrefs, and the subgroup's transfers to and from workgroup memory.

use super::BUFFER_UPDATE;
use crate::dialects::hardware::{address, amd_lds, buffer_resource};
use crate::dialects::prelude::*;

pub const COMPARE_AND_SWAP: &str = "clauses $values , $expected -> $memref [ $indices ] { indexOffset ( $indexOffset ) }? \
    { sgprOffset { ( $scalar ) | $scalar } }? : type($values,$expected,result) -> type($memref) { , type }*";

/// Only in newer versions does the op have the old value as a result.
pub fn parse_atomic(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, BUFFER_UPDATE)?;
    if state.named_results > 0 { p.format(state, "result:$values") } else { Ok(()) }
}

/// The operand `memref` behind a buffer resource of `bytes`, or else of the memref's own extent. The resource starts at
/// the memref's base, or with `reset` at its first element.
fn as_resource(cx: &mut Lowering, op: &Operation, bytes: Option<Value>, reset: bool) -> Result<MemRef> {
    let mut memref = MemRef::clone(&*cx.operands(op).memref("memref")?);
    if reset {
        memref.base = memref.address(&mut cx.b, memref.offset)?;
        memref.offset = cx.b.index(0);
    }
    let own_bytes = resource_extent(&mut cx.b, &memref)?;
    let bytes = bytes.unwrap_or(own_bytes);
    memref.base = buffer_resource::new(cx, op, memref.base, bytes, op.int_or("boundsCheck", 1)? != 0);
    Ok(memref)
}

/// The size that MLIR gives a memref's resource: the largest `size * stride` of any dimension, in bytes.
fn resource_extent(b: &mut Builder, memref: &MemRef) -> Result<Value> {
    let extents: Values =
        memref.sizes.iter().zip(&memref.strides).map(|(&size, &stride)| b.mul(size, stride)).collect();
    let one = b.index(1);
    let elements = extents.into_iter().reduce(|x, y| b.binary(Binary::MaxU, x, y)).unwrap_or(one);
    let flat = MemRef { offset: b.index(0), sizes: [elements][..].into(), strides: [one][..].into(), ..memref.clone() };
    flat.extent_bytes(b)
}

pub fn cast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let bytes = op.optional("bytes").map(|id| cx.operands(op).scalar(id)).transpose()?;
    let memref = as_resource(cx, op, bytes, op.flag("resetOffset"))?;
    cx.set_result(op, memref)
}

pub fn raw_access(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = as_resource(cx, op, None, true)?;
    let mut widened = |group| -> Result<Values> {
        let widen = |&id| cx.operands(op).typed(id, ir::Type::I32).map(|index| cx.b.resize(index, ir::Type::I64, true));
        op.group(group).iter().map(widen).collect()
    };
    let indices = widened("indices")?;
    let scalar = widened("scalar")?;
    let mut position = memref.position(&mut cx.b, &indices)?;
    if let Some(&sgpr_offset) = scalar.first() {
        position = cx.b.add(position, sgpr_offset);
    }
    let position = cx.b.with_constant(Binary::Add, position, op.int_or("indexOffset", 0)?);
    let place = memref.address(&mut cx.b, position)?;
    buffer_resource::access(cx, op, place)
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.required_attr("transferType", Attr::ty)?;
    let bytes = cx.budget.scalar_count(ty)? as i64 * i64::from(ty.scalar()?.bits()) / 8;
    let source = address::element(cx, op, ["source", "from"], None)?;
    let lane = cx.b.lane_id();
    let first = cx.b.index(0);
    let is_first = cx.b.compare(Compare::Eq, lane, first);
    let target = address::element(cx, op, ["target", "to"], Some(is_first))?;
    amd_lds::gather(cx, op, [source, target], bytes, op.flag("async"))
}

pub fn transpose_load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = address::element(cx, op, ["memref", "indices"], None)?;
    amd_lds::load_columns(cx, op, source, op.result_type()?.scalar()?.bits())
}
