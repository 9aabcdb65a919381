//! The sizes of LLVM's types in memory. Numbers, pointers and vectors are aligned to their size.

use crate::dialects::prelude::*;

#[derive(Clone, Copy)]
pub struct TypeLayout {
    /// The stride in an array, which includes padding.
    pub size: u64,
    pub align: u64,
}

const LARGEST: u64 = 1 << ir::OFFSET_BITS;

impl TypeLayout {
    pub fn of(ty: &Type) -> Result<TypeLayout> {
        let aligned = |bytes: u64| TypeLayout { size: bytes.next_power_of_two(), align: bytes.next_power_of_two() };
        let within = |size: Option<u64>| {
            size.filter(|&size| size < LARGEST).ok_or_else(|| Error::unsupported(format!("`{ty}` is too large")))
        };
        Ok(match ty.kind() {
            TypeKind::Struct { fields, packed } => StructLayout::of(fields, *packed)?.whole,
            TypeKind::Array(length, element) => {
                let element = TypeLayout::of(element)?;
                TypeLayout { size: within(element.size.checked_mul(*length))?, ..element }
            }
            TypeKind::Int(bits @ 65.., _) => TypeLayout { size: u64::from(bits.div_ceil(128)) * 16, align: 16 },
            TypeKind::Pointer { space: 8, .. } => aligned(16),
            _ => {
                let count = ty.shaped().map_or(Some(1), |shaped| shaped.count());
                let bits = stored_scalar(ty.element())?.bits().into();
                aligned(within(count.and_then(|count| count.checked_mul(bits)))?.div_ceil(8))
            }
        })
    }
}

pub struct StructLayout {
    whole: TypeLayout,
    /// Where each field starts.
    pub offsets: Vec<u64>,
}

impl StructLayout {
    pub fn of(fields: &[Type], packed: bool) -> Result<StructLayout> {
        let mut end = 0u64;
        let mut align = 1;
        let mut offsets = Vec::new();
        for field in fields {
            let field = TypeLayout::of(field)?;
            let needed = if packed { 1 } else { field.align };
            let start = end.next_multiple_of(needed);
            end = (start + field.size).min(LARGEST);
            align = align.max(needed);
            offsets.push(start);
        }
        Ok(StructLayout { whole: TypeLayout { size: end.next_multiple_of(align), align }, offsets })
    }
}

/// The scalar type that a number or a pointer has in memory.
pub fn stored_scalar(ty: &Type) -> Result<ir::Type> {
    match ty.kind() {
        TypeKind::Pointer { space, .. } if MemorySpace::numbered((*space).into()) == MemorySpace::Resource => {
            Err(Error::unsupported("warpcheck cannot keep a buffer resource in memory"))
        }
        TypeKind::Pointer { is_narrow, .. } => Ok(if *is_narrow { ir::Type::I32 } else { ir::Type::I64 }),
        _ => ty.scalar(),
    }
}

/// A field of a struct, or an element of an array.
pub struct Member<'a> {
    pub ty: &'a Type,
    pub offset: u64,
}

/// `None` for a type that is no struct or array.
pub fn members<'a>(cx: &Lowering, ty: &'a Type) -> Result<Option<Vec<Member<'a>>>> {
    Ok(match ty.kind() {
        TypeKind::Struct { fields, packed } => {
            let offsets = StructLayout::of(fields, *packed)?.offsets;
            Some(fields.iter().zip(offsets).map(|(ty, offset)| Member { ty, offset }).collect())
        }
        TypeKind::Array(length, element) => {
            let size = TypeLayout::of(element)?.size;
            if size == 0 && *length > 1 {
                return Err(Error::unsupported("warpcheck cannot hold an array whose elements are empty"));
            }
            cx.reserve((TypeLayout::of(ty)?.size / 8).max(*length) as usize)?;
            Some((0..*length).map(|number| Member { ty: element, offset: number * size }).collect())
        }
        _ => None,
    })
}

/// Adds to `gaps` the bytes that no field covers in a `ty` that starts at `start`.
pub fn find_padding(cx: &Lowering, ty: &Type, start: u64, gaps: &mut Vec<std::ops::Range<u64>>) -> Result<()> {
    let has_no_structs = matches!(ty.kind(), TypeKind::Array(_, element) if element.scalar().is_ok());
    let Some(members) = members(cx, ty)?.filter(|_| !has_no_structs) else { return Ok(()) };
    let mut end = start;
    for member in members {
        gaps.push(end..start + member.offset);
        find_padding(cx, member.ty, start + member.offset, gaps)?;
        end = start + member.offset + TypeLayout::of(member.ty)?.size;
    }
    gaps.push(end..start + TypeLayout::of(ty)?.size);
    Ok(())
}

/// The type by which reports count the elements of a buffer that holds a `ty`.
pub fn counted_as(ty: &Type) -> ir::Type {
    match ty.kind() {
        TypeKind::Array(_, element) => counted_as(element),
        _ => stored_scalar(ty).ok().filter(|scalar| scalar.bits() >= 8).unwrap_or(ir::Type::I8),
    }
}
