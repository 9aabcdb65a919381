//! `memcpy`, `memmove` and `memset`.

use super::attributes::argument_alignment;
use super::memory::size;
use super::memory_order::{MemoryOrder, atomic_per_scalar};
use crate::dialects::hardware::immediate;
use crate::dialects::prelude::*;
use ir::Update;

/// Up to this many words are moved with no loop, so that a struct's fields can stay in registers.
const MOST_UNROLLED: u64 = 64;

pub fn memcpy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let to = cx.operands(op).pointer(0)?;
    let from = cx.operands(op).pointer(1)?;
    let length = length(cx, op)?;
    from.check_copy_overlap(&mut cx.b, to, length);
    memmove(cx, op)
}

pub fn memmove(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let length = length(cx, op)?;
    let (to, to_alignment) = aligned_pointer(cx, op, 0, length)?;
    let (from, from_alignment) = aligned_pointer(cx, op, 1, length)?;
    let is_volatile = is_volatile(cx, op)?;
    copy(cx, [from, to], length, to_alignment.min(from_alignment), is_volatile)
}

/// Copies between addresses that are multiples of `alignment`. A copy to a higher address runs backwards.
pub fn copy(
    cx: &mut Lowering,
    [from, to]: [Pointer; 2],
    length: Value,
    alignment: u64,
    is_volatile: bool,
) -> Result<()> {
    let Words { ty, count } = Words::of(&mut cx.b, length, alignment);
    if let Some(count) = cx.b.as_constant(count).filter(|&count| count <= MOST_UNROLLED) {
        let offsets: Vec<Value> = (0..count).map(|word| cx.b.index((word * u64::from(ty.bytes())) as i64)).collect();
        let words: Vec<Value> = offsets.iter().map(|&at| load(&mut cx.b, from, at, ty, is_volatile)).collect();
        for (at, word) in offsets.into_iter().zip(words) {
            store(&mut cx.b, to, at, word, is_volatile);
        }
        return Ok(());
    }
    let last = cx.b.with_constant(Binary::Add, count, -1);
    let backwards = cx.b.compare(Compare::LtS, from.offset, to.offset);
    control::for_each_index(cx, &[count], &mut |cx, index| {
        let from_end = cx.b.sub(last, index[0]);
        let position = cx.b.select(backwards, from_end, index[0]);
        let at = cx.b.with_constant(Binary::Mul, position, ty.bytes().into());
        let word = load(&mut cx.b, from, at, ty, is_volatile);
        store(&mut cx.b, to, at, word, is_volatile);
        Ok(())
    })
}

pub fn memset(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let length = length(cx, op)?;
    let (to, alignment) = aligned_pointer(cx, op, 0, length)?;
    let is_volatile = is_volatile(cx, op)?;
    let byte = cx.operands(op).typed(1, ir::Type::I8)?;
    let Words { ty, count } = Words::of(&mut cx.b, length, alignment);
    let word = cx.b.concat(&vec![byte; ty.bytes() as usize], ty);
    let mut set = |cx: &mut Lowering, index: &[Value]| {
        let at = cx.b.with_constant(Binary::Mul, index[0], ty.bytes().into());
        store(&mut cx.b, to, at, word, is_volatile);
        Ok(())
    };
    let Some(count) = cx.b.as_constant(count).filter(|&count| count <= MOST_UNROLLED) else {
        return control::for_each_index(cx, &[count], &mut set);
    };
    for position in 0..count {
        let position = cx.b.index(position as i64);
        set(cx, &[position])?;
    }
    Ok(())
}

/// Some bytes, as the widest integers that their alignment and their length allow.
struct Words {
    ty: ir::Type,
    count: Value,
}

impl Words {
    fn of(b: &mut Builder, length: Value, alignment: u64) -> Words {
        let shift = b.as_constant(length).unwrap_or(1).trailing_zeros().min(alignment.ilog2()).min(3);
        Words { ty: ir::Type::Int(8 << shift), count: b.with_constant(Binary::ShrU, length, shift.into()) }
    }
}

fn length(cx: &mut Lowering, op: &Operation) -> Result<Value> {
    match op.optional_attr("len", Attr::int)? {
        Some(length) => Ok(cx.b.index(length)),
        None => size(cx, op, 2),
    }
}

fn is_volatile(cx: &Lowering, op: &Operation) -> Result<bool> {
    // A runtime's copy has a stream where the intrinsic has this flag.
    let has_flag = op.attr("isVolatile").is_some() || cx.operands(op).condition(3).is_ok();
    Ok(has_flag && immediate(cx, op, 3, "isVolatile")? != 0)
}

/// The pointer at `position` and its stated alignment, which is checked unless no bytes are accessed.
fn aligned_pointer(cx: &mut Lowering, op: &Operation, position: usize, length: Value) -> Result<(Pointer, u64)> {
    let pointer = cx.operands(op).pointer(position)?;
    let bytes = argument_alignment(op, position).unwrap_or(1);
    let is_accessed = cx.b.is_nonzero(length);
    pointer.check_alignment(&mut cx.b, bytes, Some(is_accessed));
    Ok((pointer, bytes))
}

fn load(b: &mut Builder, start: Pointer, at: Value, ty: ir::Type, is_volatile: bool) -> Value {
    let source = start.advanced(b, at);
    if is_volatile {
        let zero = b.int(ty, 0);
        atomic_per_scalar(b, source, Update::Load, &[zero], MemoryOrder::VOLATILE)[0]
    } else {
        b.load(source.access(None), ty, 1)[0]
    }
}

fn store(b: &mut Builder, start: Pointer, at: Value, word: Value, is_volatile: bool) {
    let target = start.advanced(b, at);
    if is_volatile {
        atomic_per_scalar(b, target, Update::Store, &[word], MemoryOrder::VOLATILE);
    } else {
        b.store(target.access(None), &[word]);
    }
}
