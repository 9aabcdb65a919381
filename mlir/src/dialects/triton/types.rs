//! Questions about Triton's pointer and descriptor types.

use crate::dialects::prelude::*;

/// The type that a pointer, or a tensor of them, points to.
pub fn pointee(ty: &Type) -> Option<&Type> {
    if let TypeKind::Pointer { pointee, .. } = ty.element().kind() { pointee.as_ref() } else { None }
}

/// The tensor type in a descriptor's or a block pointer's type.
pub fn block_type(ty: &Type) -> Option<&Type> {
    ty.other()?.values.first()?.ty().filter(|block| block.is_tensor())
}

/// The IR's type for an element in memory, where a pointer is its address.
pub fn stored_type(element: &Type) -> Result<ir::Type> {
    if team::width(element) == 2 { Ok(ir::Type::I64) } else { element.scalar() }
}

/// The bytes that `count` elements take. It is an integer of any width.
pub fn bytes_of(b: &mut Builder, count: Value, element: &Type) -> Result<Value> {
    let is_signed = b.type_of(count) != ir::Type::BOOL;
    let count = b.resize(count, ir::Type::I64, is_signed);
    Ok(b.with_constant(Binary::Mul, count, stored_type(element)?.bytes().into()))
}
