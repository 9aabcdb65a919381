//! IREE's XOR swizzle of workgroup memory, before it is resolved.
//!
//! Loads and stores then still use logical positions, and warpcheck keeps the buffer in that order. But a direct copy
//! to workgroup memory already names physical ones, which must be mapped back.

use super::with_constants;
use crate::dialects::prelude::*;
use Binary::*;
use rustc_hash::FxHashMap;

/// Each `row` of bytes is cut into runs of `run` bytes. A run's number is XORed with a key that rises every `phase` bytes.
#[derive(Clone, Copy)]
pub struct Swizzle {
    row: i64,
    run: i64,
    phase: i64,
}

/// The swizzle of each buffer of the open launch that has one.
#[derive(Default)]
struct Swizzles(FxHashMap<Value, Swizzle>);

/// Records that the op's result has the swizzle in its attribute `name`, if that is an XOR swizzle.
pub fn record(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    let Some(attr) = op.attr(name).and_then(Attr::parametric).filter(|attr| attr.name.ends_with("xor_shuffle")) else {
        return Ok(());
    };
    let Some(Ok(memref)) = op.results.first().map(|result| cx.operands(op).memref(result.id)) else { return Ok(()) };
    let field = |i: usize| attr.values.get(i).and_then(Attr::int).filter(|size| (1..1 << 16).contains(size));
    let bits = memref.element_bits()?;
    let bytes = |elements: Option<i64>| elements.unwrap_or(0) * bits / 8;
    let row = bytes(field(0));
    let run = bytes(field(1));
    let stride = bytes(field(2).or(field(0)));
    let phase = stride * field(3).unwrap_or(1);
    if 0 < run
        && run <= row
        && stride > 0
        && let Some(launch) = &mut cx.execution.launch
    {
        let Swizzles(swizzles) = launch.dialect_state.get_or_default();
        swizzles.insert(memref.base.buffer, Swizzle { row, run, phase });
    }
    Ok(())
}

/// The logical address of a `physical` one.
pub fn logical(cx: &mut Lowering, physical: Pointer) -> Pointer {
    let swizzles = cx.execution.launch.as_ref().and_then(|launch| launch.dialect_state.get::<Swizzles>());
    let Some(&Swizzle { row, run, phase }) = swizzles.and_then(|swizzles| swizzles.0.get(&physical.buffer)) else {
        return physical;
    };
    let column = with_constants(&mut cx.b, physical.offset, &[(RemU, row), (DivU, run)]);
    let key = with_constants(&mut cx.b, physical.offset, &[(DivU, phase), (RemU, row / run)]);
    let swapped = cx.b.binary(Xor, column, key);
    let runs = cx.b.sub(swapped, column);
    let distance = cx.b.with_constant(Mul, runs, run);
    physical.advanced(&mut cx.b, distance)
}
