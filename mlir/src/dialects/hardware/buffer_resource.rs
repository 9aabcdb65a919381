//! AMD's buffer resources: pointers with a range, outside which a load gives zero and a store is dropped.

use super::address::advance;
use super::{check_target, mnemonic, packed};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Atomic, Chips, Generation, Ordering, Scope, Update};

/// A buffer resource for the `bytes` from `start` on. Only RDNA can turn the check of that range off.
pub fn new(cx: &mut Lowering, op: &Operation, start: Pointer, bytes: Value, checked: bool) -> Pointer {
    check_target(cx, op, Chips::AMD);
    let checked = checked || cx.execution.target.is_some_and(|target| Chips::GFX9.include(target));
    let window = checked.then(|| [start.offset, advance(&mut cx.b, start, bytes).offset]);
    Pointer { window, space: MemorySpace::Resource, ..start }
}

/// Lowers the load, the store or the atomic at `address` that the end of the op's name asks for. What it writes is its
/// first operand, and what a `cmpswap` expects is its second.
pub fn access(cx: &mut Lowering, op: &Operation, address: Pointer) -> Result<()> {
    let is_kind = |word: &&str| !matches!(*word, "raw" | "ptr" | "buffer" | "atomic");
    let update = match mnemonic(op).split(['.', '_']).find(is_kind).unwrap_or_default() {
        "load" => {
            let ty = op.result_type()?.scalar()?;
            let count = cx.budget.scalar_count(op.result_type()?)?;
            let unit = whole_bytes(ty);
            let loaded = cx.b.load(address.access(None), unit, count * ty.bits() as usize / unit.bits() as usize);
            return packed::set_packed_result(cx, op, &loaded);
        }
        "store" => {
            let values = packed::unpack(cx, op, 0, whole_bytes(cx.operands(op).type_of(0)?.scalar()?))?;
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
