//! Loads and copies that a subgroup makes together, and accesses through buffer resources.

use super::{check_target, lanes, with_constants};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Atomic, Chips, FindingKind, Generation, Message, Op, Ordering, Scope, Update};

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

/// Reads `pointer`, which is to workgroup memory, from `lane`.
fn pointer_from_lane(b: &mut Builder, pointer: Pointer, lane: Value) -> Pointer {
    let narrow = b.bits(pointer.offset, 0, ir::Type::I32);
    let (offset, _) = b.shuffle(narrow, lane);
    Pointer { offset: b.resize(offset, ir::Type::I64, true), ..pointer }
}

/// The addresses of a lane's elements of NVIDIA's 8×8 tiles of 16-bit numbers, and how many are at each address.
/// Lane `8 * tile + row` provides the address of that row.
fn tile_addresses(b: &mut Builder, rows: Pointer, tiles: i64, transposed: bool) -> (Vec<Pointer>, usize) {
    const ROW_BYTES: u64 = 16;
    b.effect(Op::SubgroupSync { whole: true });
    let lane = b.lane_id();
    let row_count = b.index(tiles * 8);
    let provides_row = b.compare(Compare::LtU, lane, row_count);
    rows.check_alignment(b, ROW_BYTES, Some(provides_row));
    let group = b.with_constant(ShrU, lane, 2);
    let pair = with_constants(b, lane, &[(And, 3), (Mul, 2)]);
    let (row, column, rows_each) = if transposed { (pair, group, 2) } else { (group, pair, 1) };
    let within = b.with_constant(Mul, column, 2);
    let mut addresses = Vec::new();
    for i in 0..tiles * rows_each {
        let provider = b.with_constant(Add, row, i / rows_each * 8 + i % rows_each);
        let start = pointer_from_lane(b, rows, provider);
        addresses.push(advance(b, start, within));
    }
    (addresses, 2 / rows_each as usize)
}

/// The chip moves whole rows of 16 bytes, each at the address that one lane provides.
fn request_tiles(b: &mut Builder, rows: Pointer, tiles: i64, writes: bool) {
    let lane = b.lane_id();
    let providers = b.int(b.type_of(lane), 8 * tiles);
    let provides = b.compare(Compare::LtU, lane, providers);
    b.effect(Op::Request { access: rows.access(Some(provides)), bytes: 16, writes });
}

/// Lowers `ldmatrix`.
pub fn load_tiles(cx: &mut Lowering, op: &Operation, rows: Pointer, count: i64, transposed: bool) -> Result<()> {
    let ty = op.result_type()?.scalar().ok().filter(|ty| ty.bits() == 16).unwrap_or(ir::Type::I16);
    let halves = tiles(cx, op, rows, count, transposed, ty)?;
    super::packed::set_packed_result(cx, op, &halves)
}

/// The lane's numbers, of the 16-bit type `ty`, from an `ldmatrix`.
pub fn tiles(
    cx: &mut Lowering,
    op: &Operation,
    rows: Pointer,
    tiles: i64,
    transposed: bool,
    ty: ir::Type,
) -> Result<Vec<Value>> {
    check_target(cx, op, Chips::nvidia_from(Generation::Turing));
    op.require(matches!(tiles, 1 | 2 | 4), "needs 1, 2 or 4 tiles")?;
    request_tiles(&mut cx.b, rows, tiles, false);
    let (addresses, count) = tile_addresses(&mut cx.b, rows, tiles, transposed);
    let halves = addresses.iter().flat_map(|address| cx.b.load(address.access(None), ty, count)).collect();
    cx.b.effect(Op::SubgroupSync { whole: true });
    Ok(halves)
}

/// Lowers `stmatrix` of the lane's 16-bit numbers.
pub fn store_tiles(cx: &mut Lowering, op: &Operation, rows: Pointer, halves: &[Value], transposed: bool) -> Result<()> {
    check_target(cx, op, Chips::nvidia_from(Generation::Hopper));
    op.require(matches!(halves.len(), 2 | 4 | 8), "needs 1, 2 or 4 tiles")?;
    let b = &mut cx.b;
    let tiles = halves.len() as i64 / 2;
    request_tiles(b, rows, tiles, true);
    let (addresses, count) = tile_addresses(b, rows, tiles, transposed);
    for (address, values) in addresses.iter().zip(halves.chunks(count)) {
        b.store(address.access(None), values);
    }
    b.effect(Op::SubgroupSync { whole: true });
    Ok(())
}

/// Lowers gfx950's transposing read of numbers of `bits`. Each of 16 lanes provides the address of 8 bytes. Those
/// form rows of 16 numbers, and each lane gets one column.
pub fn load_columns(cx: &mut Lowering, op: &Operation, source: Pointer, bits: u32) -> Result<()> {
    check_target(cx, op, Chips::only(Generation::Cdna4));
    if !matches!(bits, 8 | 16) {
        return Err(op.unsupported(format!("on numbers of {bits} bits")));
    }
    let ty = op.result_type()?.scalar().ok().filter(|ty| ty.bits() == bits).unwrap_or(ir::Type::Int(bits as u8));
    let b = &mut cx.b;
    let per_lane = i64::from(64 / bits);
    source.check_alignment(b, 8, None);
    b.effect(Op::Request { access: source.access(None), bytes: 8, writes: false });
    b.effect(Op::SubgroupSync { whole: true });
    let lane = b.lane_id();
    let first = b.with_constant(And, lane, !15);
    let part = with_constants(b, lane, &[(And, 15), (DivU, per_lane)]);
    let top = b.add(first, part);
    let within = with_constants(b, lane, &[(And, per_lane - 1), (Mul, ty.bytes().into())]);
    let mut column = Vec::new();
    for row in 0..per_lane {
        let provider = b.with_constant(Add, top, row * 16 / per_lane);
        let start = pointer_from_lane(b, source, provider);
        let address = advance(b, start, within);
        column.extend(b.load(address.access(None), ty, 1));
    }
    // The subgroup reads as one, so no lane's later store can overtake another lane's read.
    b.effect(Op::SubgroupSync { whole: true });
    super::packed::set_packed_result(cx, op, &column)
}

/// Lowers AMD's copy of `bytes` from each lane's `source` to consecutive slots from the first lane's `target` on.
pub fn gather(
    cx: &mut Lowering,
    op: &Operation,
    [source, target]: [Pointer; 2],
    bytes: i64,
    asynchronous: bool,
) -> Result<()> {
    let is_wide = match bytes {
        1 | 2 | 4 => false,
        12 | 16 => true,
        _ => return Err(op.invalid(format!("cannot copy {bytes} bytes for each lane"))),
    };
    let chips =
        if is_wide { Chips::only(Generation::Cdna4) } else { Chips::between(Generation::Vega, Generation::Rdna2) };
    let slot = if is_wide { 16 } else { 4 };
    let ty = ir::Type::Int(bytes.min(4) as u8 * 8);
    let count = bytes as usize / ty.bytes() as usize;
    super::check_target_feature(cx, op, chips, &format!("a copy of {bytes} bytes to workgroup memory"));
    let b = &mut cx.b;
    let words: Values = b.load(source.access(None), ty, count).iter().map(|&value| b.widen(value, false)).collect();
    let lane = b.lane_id();
    let first = lanes::first_active(b);
    let start = pointer_from_lane(b, target, first);
    let within = b.with_constant(Mul, lane, slot);
    let address = advance(b, start, within);
    let address = super::swizzle::logical(cx, address);
    cx.b.store_with(address.access(None), &words, asynchronous);
    cx.b.effect(Op::SubgroupSync { whole: false });
    Ok(())
}

/// `cp.async` of this many `bytes`, of which only the first `present`, an `i32`, are read.
pub fn copy_bytes_async(
    b: &mut Builder,
    op: &Operation,
    ends: [Pointer; 2],
    bytes: i64,
    present: Option<Value>,
) -> Result<()> {
    op.require(matches!(bytes, 4 | 8 | 16), "needs to copy 4, 8 or 16 bytes")?;
    let is = |value, count| b.as_int(value) == Some(count);
    // Mostly it is all or nothing, which takes one load and not one for each byte.
    let reads = match present.map(|present| (present, b.definition(present))) {
        None => None,
        Some((present, _)) if is(present, bytes) => None,
        Some((_, Some(ir::Expr::Select(holds, all, none)))) if is(all, bytes) && is(none, 0) => Some(holds),
        Some(_) => {
            copy_async(b, ends, ir::Type::I8, bytes, present);
            return Ok(());
        }
    };
    let [source, target] = ends;
    source.check_alignment(b, bytes as u64, reads);
    target.check_alignment(b, bytes as u64, None);
    let words = b.load(source.access(reads), ir::Type::I32, bytes as usize / 4);
    b.store_with(target.access(None), &words, true);
    Ok(())
}

/// NVIDIA's asynchronous copy of `count` numbers, of which only the first `present` are read and the rest are zero.
pub fn copy_async(b: &mut Builder, [source, target]: [Pointer; 2], ty: ir::Type, count: i64, present: Option<Value>) {
    let bytes = count as u64 * u64::from(ty.bytes());
    let reads = present.map(|present| b.is_nonzero(present));
    source.check_alignment(b, bytes, reads);
    target.check_alignment(b, bytes, None);
    if let Some(present) = present {
        let most = b.int(b.type_of(present), count);
        let is_too_many = b.compare(Compare::LtU, most, present);
        b.check(is_too_many, FindingKind::UndefinedBehavior, || {
            Message::new("the source's size, %d, is more than the %d that are copied", &[present, most])
        });
    }
    let mut values = Values::new();
    if let Some(present) = present {
        b.effect(Op::Request { access: source.access(reads), bytes: bytes as u32, writes: false });
        for i in 0..count {
            let index = b.int(b.type_of(present), i);
            let distance = b.index(i * i64::from(ty.bytes()));
            let address = advance(b, source, distance);
            let exists = b.compare(Compare::LtU, index, present);
            values.extend(b.load(address.access(Some(exists)), ty, 1));
        }
    } else {
        values = b.load(source.access(None), ty, count as usize);
    }
    b.store_with(target.access(None), &values, true);
}

/// A buffer resource for the `bytes` from `start` on. Only RDNA can turn the check of that range off.
pub fn resource(cx: &mut Lowering, op: &Operation, start: Pointer, bytes: Value, checked: bool) -> Pointer {
    check_target(cx, op, Chips::AMD);
    let checked = checked || cx.execution.target.is_some_and(|target| Chips::GFX9.include(target));
    let window = checked.then(|| [start.offset, advance(&mut cx.b, start, bytes).offset]);
    Pointer { window, space: MemorySpace::Resource, ..start }
}

/// Lowers the load, the store or the atomic at `address` that the end of the op's name asks for. What it writes is its
/// first operand, and what a `cmpswap` expects is its second.
pub fn access_resource(cx: &mut Lowering, op: &Operation, address: Pointer) -> Result<()> {
    let is_kind = |word: &&str| !matches!(*word, "raw" | "ptr" | "buffer" | "atomic");
    let update = match super::mnemonic(op).split(['.', '_']).find(is_kind).unwrap_or_default() {
        "load" => {
            let ty = op.result_type()?.scalar()?;
            let count = cx.budget.scalar_count(op.result_type()?)?;
            let unit = whole_bytes(ty);
            let loaded = cx.b.load(address.access(None), unit, count * ty.bits() as usize / unit.bits() as usize);
            return super::packed::set_packed_result(cx, op, &loaded);
        }
        "store" => {
            let values = super::packed::unpack(cx, op, 0, whole_bytes(cx.operands(op).type_of(0)?.scalar()?))?;
            cx.b.store(address.access(None), &values);
            return Ok(());
        }
        "cmpswap" => Update::CompareExchange { expected: cx.operands(op).scalar(1)? },
        "fadd" => Update::Combine(FAdd),
        "fmax" => Update::Combine(MaxNum),
        "fmin" => Update::Combine(MinNum),
        "swap" => Update::Exchange,
        "add" => Update::Combine(Add),
        "sub" => Update::Combine(Sub),
        "and" => Update::Combine(And),
        "or" => Update::Combine(Or),
        "xor" => Update::Combine(Xor),
        "smax" => Update::Combine(MaxS),
        "smin" => Update::Combine(MinS),
        "umax" => Update::Combine(MaxU),
        "umin" => Update::Combine(MinU),
        _ => return Err(op.unsupported("with this operation")),
    };
    let ty = cx.operands(op).type_of(0)?;
    let fits_type = !matches!(update, Update::Combine(combine) if combine.is_float() != ty.scalar()?.is_float());
    op.require(fits_type, "has a kind that does not fit its type")?;
    // MLIR emulates an `amdgpu` atomic that a chip lacks with a compare-exchange loop.
    if !op.name.starts_with("amdgpu.") {
        check_target(cx, op, chips_with_atomic(update, ty.scalar()?));
    }
    let bytes = cx.budget.scalar_count(ty)? as u64 * u64::from(ty.scalar()?.bytes());
    address.check_alignment(&mut cx.b, bytes.next_power_of_two(), None);
    let mut old = Vec::new();
    for (i, &value) in (0..).zip(cx.operands(op).elements(0)?.iter()) {
        let distance = cx.b.index(i * i64::from(cx.b.type_of(value).bytes()));
        let access = advance(&mut cx.b, address, distance).access(None);
        old.push(cx.b.atomic(Atomic::new(access, update, value, Ordering::Relaxed, Scope::Device)));
    }
    if op.results.is_empty() { Ok(()) } else { cx.set_result(op, old) }
}

/// The chips for which LLVM can select a buffer atomic.
fn chips_with_atomic(update: Update, ty: ir::Type) -> Chips {
    use Generation::*;
    let cdna = Chips::between(Cdna2, Cdna4);
    let adding_cdna = Chips::between(Cdna1, Cdna4);
    match (update, ty) {
        (Update::Combine(FAdd), ir::Type::F32) => adding_cdna.or(Chips::between(Rdna3, Gfx125)),
        (Update::Combine(FAdd), ir::Type::F16) => adding_cdna.or(Chips::between(Rdna4, Gfx125)),
        (Update::Combine(FAdd), ir::Type::BF16) => Chips::only(Cdna4).or(Chips::between(Rdna4, Gfx125)),
        (Update::Combine(FAdd), _) => cdna.or(Chips::only(Gfx125)),
        (Update::Combine(MaxNum | MinNum), ir::Type::F32) => Chips::RDNA,
        (Update::Combine(MaxNum | MinNum), _) => cdna.or(Chips::between(Rdna1, Rdna2)).or(Chips::only(Gfx125)),
        _ => Chips::AMD,
    }
}

fn whole_bytes(ty: ir::Type) -> ir::Type {
    if ty.bits() < 8 { ir::Type::I8 } else { ty }
}
