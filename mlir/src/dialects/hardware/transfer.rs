//! Loads and copies that a subgroup makes together, and accesses through buffer resources.

use super::{available, lanes, steps};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Atomic, Chips, Generation, Op, Ordering, Scope, Update};

/// The address of the element of the operand `memref` at the checked `indices`.
pub fn element(
    cx: &mut Lowering,
    op: &Operation,
    [memref, indices]: [&str; 2],
    mask: Option<Value>,
) -> Result<Pointer> {
    let memref = cx.operands(op).memref(memref)?;
    let indices = cx.operands(op).indices(indices)?;
    let position = memref.checked_position(&mut cx.b, &indices, mask)?;
    memref.address(&mut cx.b, position)
}

/// `pointer` moved by an unsigned integer of any width.
pub fn advance(b: &mut Builder, pointer: Pointer, bytes: Value) -> Pointer {
    let bytes = b.resize(bytes, ir::Type::I64, false);
    pointer.advanced(b, bytes)
}

/// The address in workgroup memory that `lane` gave.
fn address_of(b: &mut Builder, pointer: Pointer, lane: Value) -> Pointer {
    let narrow = b.bits(pointer.offset, 0, ir::Type::I32);
    let (offset, _) = b.shuffle(narrow, lane);
    Pointer { offset: b.resize(offset, ir::Type::I64, true), ..pointer }
}

/// Where a lane's share of NVIDIA's 8×8 tiles of 16-bit numbers lies, and how many numbers lie at each place.
/// Lane `8 * tile + row` gives the address of that row.
fn tile_places(b: &mut Builder, rows: Pointer, tiles: i64, transposed: bool) -> (Vec<Pointer>, usize) {
    b.effect(Op::SubgroupSync { whole: true });
    let lane = b.lane_id();
    let group = b.with_constant(ShrU, lane, 2);
    let pair = steps(b, lane, &[(And, 3), (Mul, 2)]);
    let (row, column, rows_each) = if transposed { (pair, group, 2) } else { (group, pair, 1) };
    let within = b.with_constant(Mul, column, 2);
    let places = (0..tiles * rows_each).map(|i| {
        let giver = b.with_constant(Add, row, i / rows_each * 8 + i % rows_each);
        let start = address_of(b, rows, giver);
        advance(b, start, within)
    });
    (places.collect(), 2 / rows_each as usize)
}

/// Lowers `ldmatrix`.
pub fn load_tiles(cx: &mut Lowering, op: &Operation, rows: Pointer, tiles: i64, transposed: bool) -> Result<()> {
    available(cx, op, Chips::nvidia_from(Generation::Turing));
    op.require(matches!(tiles, 1 | 2 | 4), "needs 1, 2 or 4 tiles")?;
    let ty = op.result_type()?.scalar().ok().filter(|ty| ty.bits() == 16).unwrap_or(ir::Type::I16);
    let (places, count) = tile_places(&mut cx.b, rows, tiles, transposed);
    let halves: Vec<_> = places.iter().flat_map(|place| cx.b.load(place.access(None), ty, count)).collect();
    cx.b.effect(Op::SubgroupSync { whole: true });
    super::packed::give_packed(cx, op, &halves)
}

/// Lowers `stmatrix` of the lane's 16-bit numbers.
pub fn store_tiles(b: &mut Builder, rows: Pointer, halves: &[Value], transposed: bool) {
    let (places, count) = tile_places(b, rows, halves.len() as i64 / 2, transposed);
    for (place, values) in places.iter().zip(halves.chunks(count)) {
        b.store(place.access(None), values);
    }
    b.effect(Op::SubgroupSync { whole: true });
}

/// Lowers gfx950's transposing read of numbers of `bits`. Each 16 lanes give the addresses of 8 bytes each, which
/// form rows of 16 numbers, and each lane gets one column.
pub fn load_columns(cx: &mut Lowering, op: &Operation, parts: Pointer, bits: u32) -> Result<()> {
    available(cx, op, Chips::only(Generation::Cdna4));
    if !matches!(bits, 8 | 16) {
        return Err(op.unsupported(format!("on numbers of {bits} bits")));
    }
    let ty = op.result_type()?.scalar().ok().filter(|ty| ty.bits() == bits).unwrap_or(ir::Type::Int(bits as u8));
    let b = &mut cx.b;
    let held = i64::from(64 / bits);
    b.effect(Op::SubgroupSync { whole: true });
    let lane = b.lane_id();
    let first = b.with_constant(And, lane, !15);
    let part = steps(b, lane, &[(And, 15), (DivU, held)]);
    let top = b.add(first, part);
    let within = steps(b, lane, &[(And, held - 1), (Mul, ty.bytes().into())]);
    let column = (0..held).map(|row| {
        let giver = b.with_constant(Add, top, row * 16 / held);
        let start = address_of(b, parts, giver);
        let place = advance(b, start, within);
        b.load(place.access(None), ty, 1)[0]
    });
    let column: Vec<_> = column.collect();
    // The subgroup reads as one, so no lane's later store can overtake another lane's read.
    b.effect(Op::SubgroupSync { whole: true });
    super::packed::give_packed(cx, op, &column)
}

/// Lowers AMD's copy of `bytes` from each lane's `source` to consecutive slots from the first lane's `target` on.
pub fn gather(
    cx: &mut Lowering,
    op: &Operation,
    [source, target]: [Pointer; 2],
    bytes: i64,
    asynchronous: bool,
) -> Result<()> {
    let (chips, ty, count, slot) = match bytes {
        1 | 2 | 4 => (Chips::between(Generation::Vega, Generation::Rdna2), ir::Type::Int(bytes as u8 * 8), 1, 4),
        12 | 16 => (Chips::only(Generation::Cdna4), ir::Type::I32, bytes as usize / 4, 16),
        _ => return Err(op.invalid(format!("cannot copy {bytes} bytes for each lane"))),
    };
    super::available_as(cx, op, chips, &format!("a copy of {bytes} bytes to workgroup memory"));
    let b = &mut cx.b;
    let words: Values = b.load(source.access(None), ty, count).iter().map(|&value| b.widen(value, false)).collect();
    let lane = b.lane_id();
    let first = lanes::first_active(b);
    let start = address_of(b, target, first);
    let within = b.with_constant(Mul, lane, slot);
    let place = advance(b, start, within);
    let place = super::swizzle::logical(cx, place);
    cx.b.store_with(place.access(None), &words, asynchronous);
    cx.b.effect(Op::SubgroupSync { whole: false });
    Ok(())
}

/// NVIDIA's asynchronous copy of `count` numbers, of which only the first `present` are read and the rest are zero.
pub fn copy_async(b: &mut Builder, [source, target]: [Pointer; 2], ty: ir::Type, count: i64, present: Option<Value>) {
    let values = match present {
        None => b.load(source.access(None), ty, count as usize),
        Some(present) => (0..count)
            .map(|i| {
                let index = b.int(b.type_of(present), i);
                let distance = b.index(i * i64::from(ty.bytes()));
                let place = advance(b, source, distance);
                let exists = b.compare(Compare::LtU, index, present);
                b.load(place.access(Some(exists)), ty, 1)[0]
            })
            .collect(),
    };
    b.store_with(target.access(None), &values, true);
}

/// A buffer resource for the `bytes` from `start` on. Only RDNA can turn the check of that range off.
pub fn resource(cx: &mut Lowering, op: &Operation, start: Pointer, bytes: Value, checked: bool) -> Pointer {
    available(cx, op, Chips::AMD);
    let checked = checked || cx.execution.target.is_some_and(|target| Chips::GFX9.include(target));
    let window = checked.then(|| [start.offset, advance(&mut cx.b, start, bytes).offset]);
    Pointer { window, space: MemorySpace::Resource, ..start }
}

/// Lowers the load, the store or the atomic at `place` that the end of the op's name asks for. What it writes is its
/// first operand, and what a `cmpswap` expects is its second.
pub fn access_resource(cx: &mut Lowering, op: &Operation, place: Pointer) -> Result<()> {
    let kinds = ["load", "store", "cmpswap", "fadd", "fmax", "smax", "umin"];
    let update = match super::mnemonic(op).split(['.', '_']).find(|word| kinds.contains(word)).unwrap_or_default() {
        "load" => {
            let ty = op.result_type()?.scalar()?;
            let count = cx.budget.scalar_count(op.result_type()?)?;
            let loaded = cx.b.load(
                place.access(None),
                whole_bytes(ty),
                count * ty.bits() as usize / whole_bytes(ty).bits() as usize,
            );
            return super::packed::give_packed(cx, op, &loaded);
        }
        "store" => {
            let values = super::packed::unpack(cx, op, 0, whole_bytes(cx.operands(op).type_of(0)?.scalar()?))?;
            cx.b.store(place.access(None), &values);
            return Ok(());
        }
        "cmpswap" => Update::CompareExchange { expected: cx.operands(op).scalar(1)? },
        "fadd" => Update::Combine(FAdd),
        "fmax" => Update::Combine(MaxNum),
        "smax" => Update::Combine(MaxS),
        "umin" => Update::Combine(MinU),
        _ => return Err(op.unsupported("with this operation")),
    };
    let mut old = Vec::new();
    for (i, &value) in (0..).zip(cx.operands(op).elements(0)?.iter()) {
        let distance = cx.b.index(i * i64::from(cx.b.type_of(value).bytes()));
        let access = advance(&mut cx.b, place, distance).access(None);
        old.push(cx.b.atomic(Atomic { access, update, value, ordering: Ordering::Relaxed, scope: Scope::Device }));
    }
    if op.results.is_empty() { Ok(()) } else { cx.set_result(op, old) }
}

fn whole_bytes(ty: ir::Type) -> ir::Type {
    if ty.bits() < 8 { ir::Type::I8 } else { ty }
}
