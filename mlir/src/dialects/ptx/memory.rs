//! Loads, stores, atomics, asynchronous copies, and conversions between address spaces.

use super::instruction::{Instruction, Source, as_type};
use crate::dialects::hardware::async_copy::FROM_AMPERE;
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::hardware::{address_space, async_copy, barrier, check_target, packed};
use crate::dialects::llvm::atomic;
use crate::dialects::llvm::memory_order::{MemoryOrder, atomic_per_scalar};
use crate::dialects::prelude::*;
use ir::{Op, Ordering, Scope, Update};

pub fn scope(it: &Instruction) -> Scope {
    // A launch's clusters have one workgroup each.
    if it.has("cta") || it.has("cluster") { Scope::Workgroup } else { Scope::Device }
}

pub fn ordering(it: &Instruction) -> Option<Ordering> {
    Some(match it.which(&["relaxed", "acquire", "release", "acq_rel", "sc"])? {
        "relaxed" => Ordering::Relaxed,
        "acquire" => Ordering::Acquire,
        "release" => Ordering::Release,
        _ => Ordering::AcquireRelease,
    })
}

/// How a load or a store is ordered, unless it is weak.
fn order(it: &Instruction) -> Option<MemoryOrder> {
    let stated = ordering(it).map(|ordering| MemoryOrder::new(ordering, scope(it)));
    stated.or(it.has("volatile").then_some(MemoryOrder::VOLATILE))
}

/// The type that is accessed, and how many of it.
fn shape(it: &Instruction) -> Result<(PtxType, usize)> {
    let count = it.which(&["v2", "v4", "v8"]).map_or(1, |vector| usize::from(vector.as_bytes()[1] - b'0'));
    Ok((it.ty().ok().filter(|ty| ty.scalar.bits() >= 8).ok_or_else(|| it.unsupported())?, count))
}

/// The address that is the first source, checked for the whole access.
fn aligned_pointer(cx: &mut Lowering, it: &Instruction, ty: ir::Type, count: usize) -> Result<Pointer> {
    let pointer = it.pointer(cx, 0, it.names_shared())?;
    pointer.check_alignment(&mut cx.b, u64::from(ty.bytes()) * count as u64, it.guard);
    Ok(pointer)
}

/// An atomic load or store of each of `values`, where the guard holds.
fn ordered(
    cx: &mut Lowering,
    it: &Instruction,
    pointer: Pointer,
    update: Update,
    values: &[Value],
) -> Result<Vec<Value>> {
    let order = order(it).expect("the access is ordered");
    let guard = it.guard.unwrap_or(cx.b.bool(true));
    let old = control::branch(cx, guard, |cx, holds| {
        let old = if holds { atomic_per_scalar(&mut cx.b, pointer, update, values, order) } else { values.into() };
        Ok(vec![old.into()])
    })?;
    Ok(Val::flatten(&old))
}

pub fn load(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let (ty, count) = shape(it)?;
    let ty = ty.value_type();
    let pointer = aligned_pointer(cx, it, ty, count)?;
    if order(it).is_none() {
        return Ok(cx.b.load(pointer.access(it.guard), ty, count).to_vec());
    }
    let zeros = vec![cx.b.constant(ty, 0); count];
    ordered(cx, it, pointer, Update::Load, &zeros)
}

pub fn store(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let (ty, count) = shape(it)?;
    let ty = ty.value_type();
    let pointer = aligned_pointer(cx, it, ty, count)?;
    let values: Vec<Value> = it.values(1)?.iter().map(|&value| as_type(&mut cx.b, value, ty)).collect();
    if values.len() != count {
        return Err(it.malformed());
    }
    if order(it).is_none() {
        cx.b.store(pointer.access(it.guard), &values);
        return Ok(Vec::new());
    }
    ordered(cx, it, pointer, Update::Store, &values).map(|_| Vec::new())
}

/// `atom` and `red`. Each scalar of a vector is an atomic of its own.
pub fn atomic(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let (ty, count) = shape(it)?;
    let pointer = aligned_pointer(cx, it, ty.register(), count)?;
    let order = MemoryOrder::new(ordering(it).unwrap_or(Ordering::Relaxed), scope(it));
    if it.has("cas") {
        let expected = it.read(&mut cx.b, 1, ty.register())?;
        let value = it.read(&mut cx.b, 2, ty.register())?;
        let update = Update::CompareExchange { expected };
        return Ok(atomic_per_scalar(&mut cx.b, pointer, update, &[value], order).to_vec());
    }
    let is_float = ty.scalar.is_float();
    let kind = match it.which(&["add", "min", "max", "and", "or", "xor", "exch", "inc", "dec"]) {
        Some("add") if is_float => "fadd",
        Some("min") if is_float => "fmin",
        Some("max") if is_float => "fmax",
        Some("min") if !ty.signed => "umin",
        Some("max") if !ty.signed => "umax",
        Some("and") => "_and",
        Some("or") => "_or",
        Some("xor") => "_xor",
        Some("exch") => "xchg",
        Some("inc") => "uinc_wrap",
        Some("dec") => "udec_wrap",
        kind => kind.ok_or_else(|| it.unsupported())?,
    };
    let unit = ty.value_type();
    let registers: Vec<Value> = it.values(1)?.iter().map(|&value| as_type(&mut cx.b, value, unit)).collect();
    let values = packed::reinterpret_bits(&mut cx.b, &registers, ty.scalar);
    let old = atomic::update(cx, it.op, pointer, order, kind, &values)?;
    Ok(packed::reinterpret_bits(&mut cx.b, &old, unit))
}

/// `cp.async`, whose fourth source is the bytes that are present, or a predicate that says that none are.
pub fn copy_async(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let target = it.pointer(cx, 0, true)?;
    let source = it.pointer(cx, 1, false)?;
    let bytes = it.constant(&cx.b, 2)?;
    let has_policy = it.parts.iter().any(|part| part.ends_with("cache_hint"));
    let mut present = None;
    if it.sources.len() - usize::from(has_policy) > 3 {
        let given = it.values(3)?[0];
        let [none, all] = [0, bytes].map(|count| cx.b.int(ir::Type::I32, count));
        let is_predicate = cx.b.type_of(given) == ir::Type::BOOL;
        present = Some(if is_predicate { cx.b.select(given, none, all) } else { cx.b.bits(given, 0, ir::Type::I32) });
    }
    check_target(cx, it.op, FROM_AMPERE);
    async_copy::copy_bytes_async(&mut cx.b, it.op, [source, target], bytes, present).map(|()| Vec::new())
}

pub fn async_group(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_AMPERE);
    if !it.has("wait_group") {
        cx.b.effect(Op::AsyncCommit);
    }
    if !it.has("commit_group") {
        let pending = if it.has("wait_all") { 0 } else { it.constant(&cx.b, 0)? };
        barrier::wait_for_copies(&mut cx.b, it.op, pending)?;
    }
    Ok(Vec::new())
}

/// `cvta`. Only workgroup memory has addresses of its own.
pub fn convert_address(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let address = it.values(0)?[0];
    if !it.names_shared() {
        return Ok(vec![address]);
    }
    if it.has("to") {
        let pointer = Pointer::from_integer(&mut cx.b, address, MemorySpace::Workgroup)?;
        return Ok(vec![shared_window::address_of(cx, pointer)]);
    }
    let pointer = shared_window::pointer_at(cx, address)?;
    Ok(vec![cx.b.address(pointer.buffer, pointer.offset)])
}

pub fn is_in_space(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let pointer = match it.sources.first() {
        Some(&Source::Pointer(pointer, _)) => pointer,
        _ => Pointer::from_integer(&mut cx.b, it.values(0)?[0], MemorySpace::Global)?,
    };
    let space = match it.which(&["global", "local"]) {
        _ if it.names_shared() => ir::Space::Workgroup,
        Some("global") => ir::Space::Global,
        Some(_) => ir::Space::Private,
        None => return Err(it.unsupported()),
    };
    Ok(vec![address_space::is_in(cx, pointer, space)?])
}
