//! Pointer arithmetic, and casts to and from pointers.

use super::layout::{StructLayout, TypeLayout};
use crate::dialects::prelude::*;
use crate::dialects::vector;
use crate::syntax::OperandRef;
use warpcheck_ir::Expr;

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
    if space_of(op.result_type()?).is_some() { space_cast(cx, op) } else { vector::elements::bitcast(cx, op) }
}

/// A pointer keeps its buffer, so it reaches the same memory through any address space.
pub fn space_cast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let space = result_space(op)?;
    let pointers = pointers(cx, op, 0)?;
    if pointers[0].window.is_some() != (space == MemorySpace::Resource) {
        return Err(op.unsupported("between a buffer resource and a plain pointer"));
    }
    let cast = pointers.into_iter().map(|pointer| Pointer { space, ..pointer }).collect();
    cx.set_result(op, pointer_val(cast, op.result_type()?))
}

pub fn to_integer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?.scalar()?;
    let pointers = pointers(cx, op, 0)?;
    op.require(!ty.is_float(), "gives an integer")?;
    let addresses = addresses(&mut cx.b, &pointers);
    let integers: Vec<_> = addresses.into_iter().map(|address| cx.b.bits(address, 0, ty)).collect();
    cx.set_result(op, integers)
}

pub fn from_integer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let space = result_space(op)?;
    let mut pointers = Vec::new();
    op.require(!cx.operands(op).type_of(0)?.scalar()?.is_float(), "needs an integer")?;
    if space == MemorySpace::Resource {
        return Err(op.unsupported("to a buffer resource"));
    }
    for &integer in &*cx.operands(op).elements(0)? {
        let is_full_address = cx.b.type_of(integer) == ir::Type::I64 || cx.b.as_constant(integer).is_some();
        let address =
            if is_full_address { Some(cx.b.widen(integer, false)) } else { before_truncation(&mut cx.b, integer, 8) };
        let address = address.ok_or_else(|| op.unsupported("on a narrow integer that is not plainly an address"))?;
        let address = cx.b.bits(address, 0, ir::Type::I64);
        pointers.push(Pointer::from_address(&mut cx.b, address, space));
    }
    cx.set_result(op, pointer_val(pointers, op.result_type()?))
}

/// The 64-bit address that `narrow` was truncated from, plus what has been added since. Truncation loses the buffer.
fn before_truncation(b: &mut Builder, narrow: Value, depth: u32) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    match b.definition(b.untainted(narrow))? {
        Expr::Bits(address, 0) if b.type_of(address) == ir::Type::I64 => {
            let (buffer, _) = b.pointer(address);
            // A buffer that is merely the high bits shows that the address was not made from a pointer.
            let is_from_pointer = b.definition(buffer) != Some(Expr::Bits(address, ir::OFFSET_BITS));
            is_from_pointer.then_some(address)
        }
        Expr::Binary(Binary::Add, x, y) => [(x, y), (y, x)].into_iter().find_map(|(base, more)| {
            let base = before_truncation(b, base, depth)?;
            let more = b.resize(more, ir::Type::I64, true);
            Some(b.add(base, more))
        }),
        _ => None,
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
