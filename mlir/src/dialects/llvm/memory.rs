//! Loads and stores values of any type through pointers.

use super::layout::{self, TypeLayout};
use super::memory_order::{MemoryOrder, atomic_per_scalar};
use super::pointer::{self, space_of};
use super::wide::{self, Wide};
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::prelude::*;
use crate::dialects::runtime;
use ir::Update;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The bytes of the constant globals, by their buffers. A load from a constant place in one is folded.
#[derive(Default)]
pub struct ReadOnlyData(pub FxHashMap<Value, Arc<[u8]>>);

/// The op's operand `pointer`, checked for an access of a `ty`. One that states no alignment needs that of its type.
pub fn accessed_pointer(cx: &mut Lowering, op: &Operation, ty: &Type) -> Result<Pointer> {
    let pointer = cx.operands(op).pointer("pointer")?;
    let bytes = match alignment::stated(op)? {
        Some(bytes) => bytes,
        None => TypeLayout::of(ty)?.align,
    };
    pointer.check_alignment(&mut cx.b, bytes, None);
    Ok(pointer)
}

/// An operand that counts something, as an `i64`.
pub fn size(cx: &mut Lowering, op: &Operation, which: usize) -> Result<Value> {
    let count = cx.operands(op).scalar(which)?;
    op.require(!cx.b.type_of(count).is_float(), "needs an integer for a size")?;
    Ok(cx.b.bits(count, 0, ir::Type::I64))
}

/// Whether values of this type are packed bit by bit, as LLVM packs a vector of them.
pub fn is_packed(scalar: ir::Type) -> bool {
    scalar.bits() != scalar.bytes() * 8
}

/// Reads a value of type `ty`. `read` loads a number of scalars of some type.
pub fn load_value(
    cx: &mut Lowering,
    pointer: Pointer,
    ty: &Type,
    read: &impl Fn(&mut Builder, Pointer, ir::Type, usize) -> Values,
) -> Result<Val> {
    if let Some(members) = layout::members(cx, ty)? {
        let mut vals = Vec::new();
        for member in members {
            let offset = cx.b.index(member.offset as i64);
            let pointer = pointer.advanced(&mut cx.b, offset);
            vals.push(load_value(cx, pointer, member.ty, read)?);
        }
        return Ok(Val::Aggregate(vals.into()));
    }
    if let Some(bits) = wide::width(ty) {
        let unit = if bits.is_multiple_of(64) { ir::Type::I64 } else { ir::Type::I8 };
        let parts = read(&mut cx.b, pointer, unit, bits.div_ceil(unit.bits()) as usize);
        return Ok(Wide::from_parts(&mut cx.b, bits, &parts).limbs.into());
    }
    if is_resource(ty) {
        let words = read(&mut cx.b, pointer, ir::Type::I64, 2);
        let start = Pointer::from_address(&mut cx.b, words[0], MemorySpace::Resource);
        return Ok(Pointer { window: Some([start.offset, cx.b.add(start.offset, words[1])]), ..start }.into());
    }
    let scalar = layout::stored_scalar(ty.element())?;
    let count = cx.budget.scalar_count(&ty.with_element(scalar.into()))?;
    let mut values = if is_packed(scalar) {
        let bytes = read(&mut cx.b, pointer, ir::Type::I8, (count * scalar.bits() as usize).div_ceil(8));
        reinterpret_bits(&mut cx.b, &bytes, scalar)
    } else {
        read(&mut cx.b, pointer, scalar, count).to_vec()
    };
    values.truncate(count);
    let Some(space) = space_of(ty) else { return Ok(values.into()) };
    let mut pointers = Vec::new();
    for address in values {
        pointers.push(match space {
            _ if !pointer::is_narrow(ty) => Pointer::from_address(&mut cx.b, address, space),
            MemorySpace::Workgroup => shared_window::nullable_pointer_at(cx, address)?,
            _ => pointer::pointer_at(cx, address, ty)?,
        });
    }
    Ok(pointer::pointer_val(pointers, ty))
}

/// Reads a value of type `ty` with loads that are neither atomic nor volatile.
pub fn load_plain(cx: &mut Lowering, pointer: Pointer, ty: &Type) -> Result<Val> {
    let data = cx.dialect_state.get::<ReadOnlyData>().and_then(|data| data.0.get(&pointer.buffer)).cloned();
    load_value(cx, pointer, ty, &|b, pointer, scalar, count| {
        let width = scalar.bytes() as usize;
        let known = data.as_ref().zip(b.as_constant(pointer.offset)).filter(|_| pointer.window.is_none());
        match known.and_then(|(data, offset)| data.get(offset as usize..)?.get(..count * width)) {
            Some(bytes) => {
                let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                bytes.chunks(width).map(|bytes| b.constant(scalar, bits(bytes))).collect()
            }
            None if count == 0 => Values::new(),
            None => b.load(pointer.access(None), scalar, count),
        }
    })
}

/// Whether it is one of AMD's buffer resources, which is kept in memory as its address and its length.
fn is_resource(ty: &Type) -> bool {
    matches!(ty.kind(), TypeKind::Pointer { space: 8, .. })
}

/// Scalars that are consecutive in memory.
pub struct ScalarRun {
    pub offset: u64,
    pub values: Vec<Value>,
}

impl ScalarRun {
    /// The `size` bytes that `runs` fill, if all their values are constants. Gaps are zero.
    pub fn constant_bytes(b: &Builder, runs: &[ScalarRun], size: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; size];
        for run in runs {
            let mut at = run.offset as usize;
            for &value in &run.values {
                let width = b.type_of(value).bytes() as usize;
                bytes[at..][..width].copy_from_slice(&b.as_constant(value)?.to_le_bytes()[..width]);
                at += width;
            }
        }
        Some(bytes)
    }
}

/// What storing `val`, of type `ty`, writes.
pub fn memory_image(cx: &mut Lowering, val: &Val, ty: &Type) -> Result<Vec<ScalarRun>> {
    if let (Some(members), Val::Aggregate(vals)) = (layout::members(cx, ty)?, val) {
        let mut runs = Vec::new();
        for (member, val) in members.into_iter().zip(&**vals) {
            for run in memory_image(cx, val, member.ty)? {
                runs.push(ScalarRun { offset: member.offset + run.offset, ..run });
            }
        }
        return Ok(runs);
    }
    let as_bytes = |b: &mut Builder, values: &[Value]| {
        let padding = b.constant(ir::Type::Int(7), 0);
        reinterpret_bits(b, &[values, &[padding]].concat(), ir::Type::I8)
    };
    let values = match (val, pointer::pointers_of(val)) {
        (Val::Scalars(limbs), _) if let Some(bits) = wide::width(ty) => {
            let parts = Wide::from_parts(&mut cx.b, bits, limbs).parts(&mut cx.b);
            if bits.is_multiple_of(64) { parts } else { as_bytes(&mut cx.b, &parts) }
        }
        (Val::Pointer(resource), _) if is_resource(ty) => {
            let length = resource.window.map_or(cx.b.index(i64::MAX >> 1), |[start, end]| cx.b.sub(end, start));
            vec![cx.b.address(resource.buffer, resource.offset), length]
        }
        (Val::Scalars(values), _) if is_packed(layout::stored_scalar(ty.element())?) => as_bytes(&mut cx.b, values),
        (Val::Scalars(values), _) => values.to_vec(),
        (_, Some(pointers)) if layout::stored_scalar(ty.element())? == ir::Type::I64 => {
            pointer::addresses(&mut cx.b, &pointers)
        }
        (_, Some(pointers)) => {
            let narrow = |pointer| {
                let address = pointer::address_of(cx, pointer, ty);
                cx.b.bits(address, 0, ir::Type::I32)
            };
            pointers.into_iter().map(narrow).collect()
        }
        _ => return Err(Error::invalid(format!("a `{ty}` cannot be stored through a pointer"))),
    };
    Ok(if values.is_empty() { Vec::new() } else { vec![ScalarRun { offset: 0, values }] })
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = accessed_pointer(cx, op, op.result_type()?)?;
    runtime::refuse_runtime_pointer(cx, op, pointer);
    let order = MemoryOrder::of_access(&cx.b, op, pointer)?;
    let value = match order {
        Some(order) => load_value(cx, pointer, op.result_type()?, &|b, pointer, scalar, count| {
            let zeros = vec![b.constant(scalar, 0); count];
            atomic_per_scalar(b, pointer, Update::Load, &zeros, order)
        }),
        None => load_plain(cx, pointer, op.result_type()?),
    }?;
    let value = promises::within_range(&mut cx.b, op, value)?;
    cx.set_result(op, value)
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = accessed_pointer(cx, op, cx.operands(op).type_of("value")?)?;
    let order = MemoryOrder::of_access(&cx.b, op, pointer)?;
    let is_constant = matches!(cx.operands(op).type_of("pointer")?.kind(), TypeKind::Pointer { space: 4, .. });
    let is_constant = cx.b.bool(is_constant && cx.execution.launch.is_some());
    cx.b.check(is_constant, ir::FindingKind::UndefinedBehavior, || {
        ir::Message::text("this stores to the constant address space")
    });
    store_value(cx, pointer, &cx.operands(op).get("value")?, cx.operands(op).type_of("value")?, order)
}

/// Writes `val`, of type `ty`. With an `order`, the stores are atomic.
pub fn store_value(
    cx: &mut Lowering,
    pointer: Pointer,
    val: &Val,
    ty: &Type,
    order: Option<MemoryOrder>,
) -> Result<()> {
    for ScalarRun { offset, values } in memory_image(cx, val, ty)? {
        let offset = cx.b.index(offset as i64);
        let pointer = pointer.advanced(&mut cx.b, offset);
        if let Some(order) = order {
            atomic_per_scalar(&mut cx.b, pointer, Update::Store, &values, order);
        } else {
            cx.b.store(pointer.access(None), &values);
        }
    }
    Ok(())
}
