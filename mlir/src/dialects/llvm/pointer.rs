//! Pointer arithmetic, and casts to and from pointers.

use super::layout::{StructLayout, TypeLayout};
use crate::dialects::prelude::*;
use crate::dialects::vector;
use crate::syntax::OperandRef;

/// The pointers of a pointer or of a vector of them.
pub fn pointers_of(val: &Val) -> Option<Vec<Pointer>> {
    match val {
        Val::Pointer(pointer) => Some(vec![*pointer]),
        Val::Aggregate(parts) => {
            parts.iter().map(|part| if let Val::Pointer(p) = part { Some(*p) } else { None }).collect()
        }
        _ => None,
    }
}

pub fn pointers(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<Vec<Pointer>> {
    let pointers = pointers_of(&cx.operands(op).get(which)?).filter(|pointers| !pointers.is_empty());
    pointers.ok_or_else(|| cx.operands(op).mistyped(which, "a pointer"))
}

/// A value of type `ty`, which is a pointer or a vector of them.
pub fn pointer_val(pointers: Vec<Pointer>, ty: &Type) -> Val {
    match pointers[..] {
        [only] if !ty.is_vector() => only.into(),
        _ => Val::Aggregate(pointers.into_iter().map(Val::from).collect()),
    }
}

/// The memory that a pointer, or each of a vector of them, points into.
pub fn space_of(ty: &Type) -> Option<MemorySpace> {
    let TypeKind::Pointer { space, .. } = ty.element().kind() else { return None };
    Some(MemorySpace::numbered((*space).into()))
}

fn result_space(op: &Operation) -> Result<MemorySpace> {
    space_of(op.result_type()?).ok_or_else(|| op.invalid("gives a pointer"))
}

pub fn addresses(b: &mut Builder, pointers: &[Pointer]) -> Vec<Value> {
    pointers.iter().map(|pointer| b.address(pointer.buffer, pointer.offset)).collect()
}

pub fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if space_of(op.result_type()?).is_some() {
        space_cast(cx, op)
    } else if super::wide::is_involved(cx, op) {
        super::wide::bitcast(cx, op)
    } else {
        vector::elements::bitcast(cx, op)
    }
}

/// A pointer keeps its buffer, so it reaches the same memory through any address space.
pub fn space_cast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let space = result_space(op)?;
    let pointers = pointers(cx, op, 0)?;
    // On NVIDIA's chips, AMD's number for a buffer resource is that of a cluster's workgroup memory.
    let is_in_cluster = pointers[0].space == MemorySpace::Workgroup && space == MemorySpace::Resource;
    let space = if is_in_cluster { MemorySpace::Workgroup } else { space };
    if pointers[0].window.is_some() != (space == MemorySpace::Resource) {
        return Err(op.unsupported("between a buffer resource and a plain pointer"));
    }
    let cast = pointers.into_iter().map(|pointer| Pointer { space, ..pointer }).collect();
    cx.set_result(op, pointer_val(cast, op.result_type()?))
}

pub fn to_integer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?.scalar()?;
    op.require(!ty.is_float(), "gives an integer")?;
    let source = cx.operands(op).type_of(0)?;
    let mut integers = Vec::new();
    for pointer in pointers(cx, op, 0)? {
        let address = address_of(cx, pointer, source);
        integers.push(cx.b.bits(address, 0, ty));
    }
    cx.set_result(op, integers)
}

pub fn from_integer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    op.require(!cx.operands(op).type_of(0)?.scalar()?.is_float(), "needs an integer")?;
    if result_space(op)? == MemorySpace::Resource {
        return Err(op.unsupported("to a buffer resource"));
    }
    let ty = op.result_type()?;
    let integers = cx.operands(op).elements(0)?;
    let pointers = integers.iter().map(|&integer| pointer_at(cx, integer, ty)).collect::<Result<_>>()?;
    cx.set_result(op, pointer_val(pointers, ty))
}

/// A private address of 32 bits has its buffer's number above this many bits of offset.
const PRIVATE_OFFSET_BITS: u8 = 19;

/// Whether a pointer of this type, or each of a vector of them, takes 32 bits.
pub fn is_narrow(ty: &Type) -> bool {
    matches!(ty.element().kind(), TypeKind::Pointer { is_narrow: true, .. })
}

/// The integer that a pointer of type `ty` is.
pub fn address_of(cx: &mut Lowering, pointer: Pointer, ty: &Type) -> Value {
    let b = &mut cx.b;
    match space_of(ty) {
        Some(MemorySpace::Workgroup) => shared_window::address_of(cx, pointer),
        Some(MemorySpace::Private) if is_narrow(ty) => {
            let number = b.bits(pointer.buffer, 0, ir::Type::I32);
            let start = b.with_constant(Binary::Shl, number, PRIVATE_OFFSET_BITS.into());
            let offset = b.bits(pointer.offset, 0, ir::Type::I32);
            b.add(start, offset)
        }
        _ => b.address(pointer.buffer, pointer.offset),
    }
}

/// Undoes [`address_of`].
pub fn pointer_at(cx: &mut Lowering, address: Value, ty: &Type) -> Result<Pointer> {
    let space = space_of(ty).unwrap_or(MemorySpace::Global);
    let b = &mut cx.b;
    match space {
        MemorySpace::Workgroup => shared_window::pointer_at(cx, address),
        MemorySpace::Private if is_narrow(ty) => {
            let address = b.bits(address, 0, ir::Type::I32);
            let rounded = b.with_constant(Binary::Add, address, 1 << (PRIVATE_OFFSET_BITS - 1));
            let number = b.with_constant(Binary::ShrU, rounded, PRIVATE_OFFSET_BITS.into());
            let start = b.with_constant(Binary::Shl, number, PRIVATE_OFFSET_BITS.into());
            let offset = b.sub(address, start);
            Ok(Pointer::new(b.bits(number, 0, ir::Type::Buffer), b.resize(offset, ir::Type::I64, true), space))
        }
        _ => {
            let address = host_addresses::translate(cx, address);
            Pointer::from_integer(&mut cx.b, address, space)
        }
    }
}

/// The type that an op says that its pointer operand or result points to.
pub fn pointee<'a>(op: &'a Operation, pointer: &'a Type) -> Result<&'a Type> {
    match (op.optional_attr("elem_type", Attr::ty)?, pointer.element().kind()) {
        (Some(ty), _) | (None, TypeKind::Pointer { pointee: Some(ty), .. }) => Ok(ty),
        _ => Err(op.invalid("needs an element type")),
    }
}

pub fn element_pointer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let lanes = op.result_type()?.shaped().map_or(Some(1), |shaped| shaped.count());
    let lanes = lanes.filter(|&lanes| lanes <= cx.budget.limits.vector_size as u64).unwrap_or(0) as usize;
    let check_length = |count: usize| op.require(count == 1 || count == lanes, "needs vectors of its result's length");
    let bases = pointers(cx, op, "base")?;
    check_length(bases.len())?;
    let mut pointers: Vec<_> = bases.into_iter().cycle().take(lanes).collect();
    let mut ty = pointee(op, cx.operands(op).type_of("base")?)?;
    let has_no_unsigned_wrap =
        op.flag("nuw") || op.attr("noWrapFlags").and_then(Attr::int).is_some_and(|bits| bits & 4 != 0);
    let mut dynamic = op.group("indices").iter();
    for (depth, constant) in op.ints("rawConstantIndices")?.into_iter().enumerate() {
        let indices = if constant == DYNAMIC || constant == i32::MIN.into() {
            cx.operands(op).elements(*dynamic.next().ok_or_else(|| op.invalid("has too few indices"))?)?
        } else {
            [cx.b.index(constant)].into()
        };
        check_length(indices.len())?;
        op.require(indices.first().is_some_and(|&index| !cx.b.type_of(index).is_float()), "needs integer indices")?;
        let mut field_start = None;
        match ty.kind() {
            _ if depth == 0 => {}
            TypeKind::Struct { fields, packed } => {
                let number = cx.b.as_constant(indices[0]).filter(|&number| number < fields.len() as u64);
                let number =
                    number.ok_or_else(|| op.invalid(format!("needs the number of a field of `{ty}`")))? as usize;
                field_start = Some(cx.b.index(StructLayout::of(fields, *packed)?.offsets[number] as i64));
                ty = &fields[number];
            }
            TypeKind::Array(_, element) => ty = element,
            TypeKind::Vector(shaped) => ty = &shaped.element,
            _ => return Err(op.invalid(format!("has an index into `{ty}`, which has no parts"))),
        }
        let size = TypeLayout::of(ty)?.size as i64;
        for (pointer, &index) in pointers.iter_mut().zip(indices.iter().cycle()) {
            // An index is cut to the width of its pointer.
            let index = if is_narrow(op.result_type()?) { cx.b.resize(index, ir::Type::I32, true) } else { index };
            let index = cx.b.resize(index, ir::Type::I64, true);
            let bytes = field_start.unwrap_or_else(|| cx.b.with_constant(Binary::Mul, index, size));
            *pointer = pointer.advanced(&mut cx.b, bytes);
            if has_no_unsigned_wrap && pointer.window.is_none() {
                pointer.offset = without_unsigned_wrap(&mut cx.b, pointer.offset, index);
            }
        }
    }
    cx.set_result(op, pointer_val(pointers, op.result_type()?))
}

/// With `nuw`, a negative index gives poison. An address before its buffer is left to the check of bounds.
fn without_unsigned_wrap(b: &mut Builder, offset: Value, index: Value) -> Value {
    let zero = b.index(0);
    let goes_back = b.compare(Compare::LtS, index, zero);
    let is_inside = b.compare(Compare::LeS, zero, offset);
    let wraps = b.and(goes_back, is_inside);
    b.taint(offset, wraps, ir::Cause::ExcludedOperand)
}
