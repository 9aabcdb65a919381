//! The `mgpu*` functions, through which a lowered host program calls a GPU's driver. Streams and events are null handles.

use crate::dialects::llvm::bytes::memcpy;
use crate::dialects::llvm::memory::{free, new_buffer, size};
use crate::dialects::prelude::*;

pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match name {
        "MemAlloc" => size(cx, op, 0).and_then(|bytes| new_buffer(cx, op, bytes, ir::Type::I8)),
        "MemFree" => free(cx, op),
        "Memcpy" => memcpy(cx, op),
        "Memset16" | "Memset32" => fill(cx, op),
        _ if starts(&["MemGetDeviceMemRef"]) => same_memref(cx, op),
        _ if starts(&["Stream", "Event", "MemHostRegister", "MemHostUnregister", "SetDefaultDevice"]) => {
            null_handles(cx, op)
        }
        _ => return None,
    })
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

fn null_handles(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let nulls = op.results.iter().map(|result| constant::zero(cx, &result.ty));
    let nulls = nulls.collect::<Result<Vec<_>>>()?;
    cx.set_results(op, &nulls)
}
