//! IREE's `iree_tensor_ext` dialect, whose ops were in `flow` before 3.4.

use super::bufferization::contents;
use super::builtin::{forward, forward_first};
use super::iree_host::DispatchTensor;
use super::iree_host::bitcast::reinterpret;
use super::iree_host::encoding::Layout;
use super::prelude::*;
use super::tensor::{read_slice, result_shape, write_slice};

const LOAD: &str = "$source , offsets = mixed($offsets,static_offsets) , sizes = mixed($sizes,static_sizes) , \
                    strides = mixed($strides,static_strides) : type($source) { '{' $dims '}' }? -> type(result)";
const LOAD_OPERANDS: &str = "source dims* offsets* sizes* strides*";
const STORE: &str = "$value , $target , offsets = mixed($offsets,static_offsets) , sizes = mixed($sizes,static_sizes) , \
                     strides = mixed($strides,static_strides) : type($value) -> type($target) { '{' $dims '}' }?";
const STORE_OPERANDS: &str = "value target dims* offsets* sizes* strides*";
const ORDINAL: &str = "$value , $ordinal : type($value,result)";
const BITCAST: &str = "$source : type($source) { '{' $dims '}' }? -> type(result) { '{' $sizes '}' }?";
const BARRIER: &str = "$source : type($source) { '{' $dims '}' }? -> type(result)";

pub static OPS: &[OpDef] = &[
    op("iree_tensor_ext.dispatch.tensor.load", LOAD_OPERANDS, LOAD, load),
    op("iree_tensor_ext.dispatch.tensor.store", STORE_OPERANDS, STORE, store),
    op("iree_tensor_ext.dispatch.workload.ordinal", "value", ORDINAL, forward),
    op("iree_tensor_ext.bitcast", "source dims* sizes*", BITCAST, bitcast),
    op("iree_tensor_ext.compute_barrier.start", "source dims*", BARRIER, forward_first),
    op("iree_tensor_ext.compute_barrier.end", "source dims*", BARRIER, forward_first),
    op("flow.dispatch.tensor.load", LOAD_OPERANDS, LOAD, load),
    op("flow.dispatch.tensor.store", STORE_OPERANDS, STORE, store),
    op("flow.dispatch.workload.ordinal", "value", ORDINAL, forward),
    op("flow.tensor.bitcast", "source dims* sizes*", BITCAST, bitcast),
];

/// The layout of the dispatch tensor `which`, if it has one.
fn layout(cx: &Lowering, op: &Operation, which: &str) -> Result<Option<Layout>> {
    DispatchTensor::of(cx.operands(op).type_of(which)?).map_or(Ok(None), |binding| Layout::of(binding.tensor))
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut whole = match DispatchTensor::of(cx.operands(op).type_of("source")?) {
        Some(binding) if binding.is_read_only => {
            cx.buffers.read_only(MemRef::clone(&*cx.operands(op).memref("source")?))
        }
        _ => contents(cx, op)?,
    };
    if let Some(layout) = layout(cx, op, "source")? {
        whole = layout.read(&mut cx.b, &whole);
    }
    let part = read_slice(cx, op, &whole, op.result_type()?)?;
    let tensor = part.snapshot(cx)?;
    cx.set_result(op, tensor)
}

fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = cx.operands(op).tensor("value")?;
    let ty = cx.operands(op).type_of("value")?;
    let target = arrays::operand(cx, op, "target")?;
    let memref = cx.operands(op).memref("target").map_err(|_| op.invalid("needs a binding to store to"))?;
    let Some(layout) = layout(cx, op, "target")? else { return write_slice(cx, op, &target, &value, ty) };
    if op.ints("static_offsets")?.iter().any(|&offset| offset != 0) || value.rank() != target.rank() {
        return Err(op.unsupported("to a part of a tensor with an encoding"));
    }
    arrays::check_sizes(cx, op, &value.sizes, &target.sizes)?;
    layout.write(cx, &memref, &value)
}

pub fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let (element, sizes) = result_shape(cx, op, "sizes")?;
    let cast = reinterpret(cx, op, source, element, &sizes)?;
    cx.set_result(op, cast)
}
