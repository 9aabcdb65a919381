//! IREE's XOR swizzle of workgroup memory, before it is resolved.
//!
//! Loads and stores then still use logical positions, and warpcheck keeps the buffer in that order. But a direct copy
//! to workgroup memory already names physical ones, which must be mapped back.

use super::steps;
use crate::dialects::prelude::*;
use Binary::*;
use rustc_hash::FxHashMap;

/// Swaps runs of `run` bytes within each `row` of bytes, by a number that goes up every `phase` bytes.
#[derive(Clone, Copy)]
pub struct Swizzle {
    row: i64,
    run: i64,
    phase: i64,
}

/// The swizzle of each buffer of the open launch that has one.
#[derive(Default)]
struct Swizzles(FxHashMap<Value, Swizzle>);

/// Notes that the op's result has the swizzle in its attribute `name`, if that is an XOR swizzle.
pub fn note(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    let Some(attr) = op.attr(name).and_then(Attr::parametric).filter(|attr| attr.name.ends_with("xor_shuffle")) else {
        return Ok(());
    };
    let Some(Ok(memref)) = op.results.first().map(|result| cx.operands(op).memref(result.id)) else { return Ok(()) };
    let field = |i: usize| attr.values.get(i).and_then(Attr::int).filter(|size| (1..1 << 16).contains(size));
    let bits = memref.element_bits()?;
    let [row, run, stride] =
        [field(0), field(1), field(2).or(field(0))].map(|size| size.map_or(0, |size| size * bits / 8));
    if let Some(launch) = cx.execution.launch.as_mut().filter(|_| 0 < run && run <= row && stride > 0) {
        launch
            .dialect_state
            .get_or_default::<Swizzles>()
            .0
            .insert(memref.base.buffer, Swizzle { row, run, phase: stride * field(3).unwrap_or(1) });
    }
    Ok(())
}

/// Where the bytes at the physical address `place` are kept.
pub fn logical(cx: &mut Lowering, place: Pointer) -> Pointer {
    let swizzles = cx.execution.launch.as_ref().and_then(|launch| launch.dialect_state.get::<Swizzles>());
    let Some(&Swizzle { row, run, phase }) = swizzles.and_then(|swizzles| swizzles.0.get(&place.buffer)) else {
        return place;
    };
    let column = steps(&mut cx.b, place.offset, &[(RemU, row), (DivU, run)]);
    let key = steps(&mut cx.b, place.offset, &[(DivU, phase), (RemU, row / run)]);
    let swapped = cx.b.binary(Xor, column, key);
    let runs = cx.b.sub(swapped, column);
    let distance = cx.b.with_constant(Mul, runs, run);
    place.advanced(&mut cx.b, distance)
}
