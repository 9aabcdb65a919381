//! The sizes of LLVM's types in memory. Numbers and vectors are aligned to their size, and every pointer is 8 bytes.

use crate::dialects::prelude::*;

#[derive(Clone, Copy)]
pub struct Layout {
    /// The distance between two in an array.
    pub size: u64,
    align: u64,
}

const LARGEST: u64 = 1 << ir::OFFSET_BITS;

impl Layout {
    pub fn of(ty: &Type) -> Result<Layout> {
        let aligned = |bytes: u64| Layout { size: bytes.next_power_of_two(), align: bytes.next_power_of_two() };
        let within = |size: Option<u64>| {
            size.filter(|&size| size < LARGEST).ok_or_else(|| Error::unsupported(format!("`{ty}` is too large")))
        };
        Ok(match ty.kind() {
            TypeKind::Struct { fields, packed } => Layout::of_struct(fields, *packed)?.0,
            TypeKind::Array(length, element) => {
                let element = Layout::of(element)?;
                Layout { size: within(element.size.checked_mul(*length))?, ..element }
            }
            _ => {
                let count = ty.shaped().map_or(Some(1), |shaped| shaped.count());
                let bits = stored_scalar(ty.element())?.bits().into();
                aligned(within(count.and_then(|count| count.checked_mul(bits)))?.div_ceil(8))
            }
        })
    }

    /// The layout of a struct, and where each of its fields starts.
    pub fn of_struct(fields: &[Type], packed: bool) -> Result<(Layout, Vec<u64>)> {
        let mut end = 0u64;
        let mut align = 1;
        let mut starts = Vec::new();
        for field in fields {
            let field = Layout::of(field)?;
            let needed = if packed { 1 } else { field.align };
            let start = end.next_multiple_of(needed);
            end = (start + field.size).min(LARGEST);
            align = align.max(needed);
            starts.push(start);
        }
        Ok((Layout { size: end.next_multiple_of(align), align }, starts))
    }
}

/// The scalar as which a number or a pointer lies in memory.
pub fn stored_scalar(ty: &Type) -> Result<ir::Type> {
    match ty.kind() {
        TypeKind::Pointer { space, .. } if MemorySpace::numbered((*space).into()) == MemorySpace::Resource => {
            Err(Error::unsupported("warpcheck cannot keep a buffer resource in memory"))
        }
        TypeKind::Pointer { .. } => Ok(ir::Type::I64),
        _ => ty.scalar(),
    }
}

/// The type of each part of a struct or an array, and where it starts. `None` for any other type.
pub fn parts<'a>(cx: &Lowering, ty: &'a Type) -> Result<Option<Vec<(&'a Type, u64)>>> {
    Ok(match ty.kind() {
        TypeKind::Struct { fields, packed } => Some(fields.iter().zip(Layout::of_struct(fields, *packed)?.1).collect()),
        TypeKind::Array(length, element) => {
            let size = Layout::of(element)?.size;
            if size == 0 && *length > 1 {
                return Err(Error::unsupported("warpcheck cannot hold an array whose elements are empty"));
            }
            cx.reserve((Layout::of(ty)?.size / 8).max(*length) as usize)?;
            Some((0..*length).map(|number| (element, number * size)).collect())
        }
        _ => None,
    })
}

/// The type by which reports count the elements of a buffer that holds a `ty`.
pub fn counted_as(ty: &Type) -> ir::Type {
    match ty.kind() {
        TypeKind::Array(_, element) => counted_as(element),
        _ => stored_scalar(ty).ok().filter(|scalar| scalar.bits() >= 8).unwrap_or(ir::Type::I8),
    }
}
