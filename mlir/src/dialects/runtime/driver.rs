//! The `mgpu*` functions, through which a lowered host program calls a GPU's driver.

use super::stream;
use crate::dialects::llvm::allocate::{free, new_buffer};
use crate::dialects::llvm::bytes::memcpy;
use crate::dialects::llvm::memory::size;
use crate::dialects::prelude::*;

pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match name {
        "MemAlloc" => size(cx, op, 0).and_then(|bytes| new_buffer(cx, op, bytes, ir::Type::I8)),
        "MemFree" => {
            // The driver's free waits for the device.
            cx.b.effect(ir::Op::Task(ir::Task::AwaitChildren));
            free(cx, op)
        }
        "Memcpy" => on_stream(cx, op, memcpy),
        "Memset16" | "Memset32" => on_stream(cx, op, fill),
        "StreamCreate" | "EventCreate" => stream::create(cx, op),
        "StreamSynchronize" | "EventSynchronize" => stream::synchronize(cx, op),
        "EventRecord" => stream::record_event(cx, op),
        "StreamWaitEvent" => stream::wait_for_event(cx, op),
        _ if starts(&["MemGetDeviceMemRef"]) => same_memref(cx, op),
        _ if starts(&["StreamDestroy", "EventDestroy", "MemHostRegister", "MemHostUnregister", "SetDefaultDevice"]) => {
            cx.set_results(op, &[])
        }
        _ => return None,
    })
}

/// Lowers a call whose fourth argument is its stream.
fn on_stream(cx: &mut Lowering, op: &Operation, lower: LowerFn) -> Result<()> {
    stream::enqueue(cx, cx.operands(op).pointer(3)?, |cx| lower(cx, op))
}

fn fill(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let start = cx.operands(op).pointer(0)?;
    let value = cx.operands(op).scalar(1)?;
    let count = size(cx, op, 2)?;
    control::for_each_index(cx, &[count], &mut |cx, index| {
        let distance = cx.b.with_constant(Binary::Mul, index[0], cx.b.type_of(value).bytes().into());
        let address = start.advanced(&mut cx.b, distance);
        cx.b.store(address.access(None), &[value]);
        Ok(())
    })
}

/// The device sees a registered buffer as it is. It comes as a memref, or as the fields of one of rank 1.
fn same_memref(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut fields = cx.values.get_all(&op.operands)?;
    if fields.len() != 5 {
        return cx.set_results(op, &fields);
    }
    for field in &mut fields[3..] {
        *field = Val::Aggregate([field.clone()].into());
    }
    cx.set_result(op, Val::Aggregate(fields.into()))
}
