//! Where the parts of a type lie in memory.
//!
//! Stated strides and offsets count. Without them a type is laid out as in OpenCL C, and a `i1` takes a byte.

use super::types::{Components, PointerType, is_cooperative};
use crate::dialects::prelude::*;
use crate::syntax::{SpirvKind, StructMember};

const LARGEST: u64 = 1 << ir::OFFSET_BITS;

/// The decorations of a struct or a member that change neither its layout nor what an access does.
const NEUTRAL_DECORATIONS: &[&str] = &[
    "Block",
    "BufferBlock",
    "ColMajor",
    "Coherent",
    "Aliased",
    "Restrict",
    "NonReadable",
    "NonWritable",
    "RelaxedPrecision",
];

#[derive(Clone, Copy)]
pub struct Layout {
    /// Without the padding at its end. A runtime array counts as empty.
    pub size: u64,
    alignment: u64,
}

impl Layout {
    pub fn of(cx: &Lowering, op: &Operation, ty: &Type) -> Result<Layout> {
        let layout = match ty.spirv() {
            Some(SpirvKind::Pointer { .. }) => Layout { size: 8, alignment: 8 },
            Some(SpirvKind::Array { length, element, stride }) => {
                let element = Layout::of(cx, op, element)?;
                Layout { size: element.stride(op, *stride)?.saturating_mul(length.unwrap_or(0)), ..element }
            }
            Some(SpirvKind::Struct { members, decorations }) => struct_layout(cx, op, members, decorations)?.whole,
            Some(SpirvKind::CooperativeMatrix { .. }) | None => {
                let Components { scalar, count } = Components::of(cx, op, ty)?;
                let size = u64::from(scalar.bytes()) * count as u64;
                Layout { size, alignment: size.next_power_of_two() }
            }
        };
        if layout.size >= LARGEST {
            return Err(op.unsupported(format!("on `{ty}`, which is too large")));
        }
        Ok(layout)
    }

    /// The distance between elements of an array of this type, whose own type may have `stated` it.
    pub fn stride(self, op: &Operation, stated: Option<u64>) -> Result<u64> {
        let stride = stated.unwrap_or(self.size.max(1).next_multiple_of(self.alignment));
        op.require(stride >= self.size.max(1), "has an array whose stride is less than its element")?;
        Ok(stride)
    }
}

struct StructLayout {
    whole: Layout,
    offsets: Vec<u64>,
}

fn struct_layout(
    cx: &Lowering,
    op: &Operation,
    members: &[StructMember],
    decorations: &[crate::syntax::Name],
) -> Result<StructLayout> {
    if let Some(decoration) = decorations.iter().find(|name| !NEUTRAL_DECORATIONS.contains(&&***name)) {
        return Err(op.unsupported(format!("on a struct with the decoration `{decoration}`")));
    }
    let mut whole = Layout { size: 0, alignment: 1 };
    let mut offsets = Vec::new();
    let mut padded_end = 0u64;
    for member in members {
        let layout = Layout::of(cx, op, &member.ty)?;
        let offset = member.offset.unwrap_or(padded_end.next_multiple_of(layout.alignment));
        padded_end = offset + layout.size.next_multiple_of(layout.alignment);
        whole.size = whole.size.max(offset + layout.size);
        whole.alignment = whole.alignment.max(layout.alignment);
        offsets.push(offset);
    }
    Ok(StructLayout { whole, offsets })
}

/// A member of a struct, or an element of an array.
pub struct Part<'a> {
    pub ty: &'a Type,
    pub offset: u64,
}

/// `None` for a type that is no struct or array.
pub fn parts<'a>(cx: &Lowering, op: &Operation, ty: &'a Type) -> Result<Option<Vec<Part<'a>>>> {
    Ok(match ty.spirv() {
        Some(SpirvKind::Struct { members, decorations }) => {
            let offsets = struct_layout(cx, op, members, decorations)?.offsets;
            Some(members.iter().zip(offsets).map(|(member, offset)| Part { ty: &member.ty, offset }).collect())
        }
        Some(SpirvKind::Array { length, element, stride }) => {
            let length = length.ok_or_else(|| op.invalid("cannot take a whole runtime array"))?;
            // The size also counts the elements of nested arrays, which are all about to be listed.
            cx.reserve(Layout::of(cx, op, ty)?.size as usize)?;
            let stride = Layout::of(cx, op, element)?.stride(op, *stride)?;
            Some((0..length).map(|number| Part { ty: element, offset: number * stride }).collect())
        }
        _ => None,
    })
}

/// The type by which reports count the elements of a variable of type `ty`.
pub fn counted_as(ty: &Type) -> ir::Type {
    match ty.spirv() {
        Some(SpirvKind::Array { element, .. } | SpirvKind::CooperativeMatrix { element, .. }) => counted_as(element),
        Some(SpirvKind::Struct { members, .. }) if let [only] = &members[..] => counted_as(&only.ty),
        _ => ty.scalar().ok().filter(|scalar| scalar.bits() >= 8).unwrap_or(ir::Type::I8),
    }
}

/// Whether the type fixes how much memory it takes.
pub fn is_sized(ty: &Type) -> bool {
    match ty.spirv() {
        Some(SpirvKind::Array { length, element, .. }) => length.is_some() && is_sized(element),
        Some(SpirvKind::Struct { members, .. }) => members.iter().all(|member| is_sized(&member.ty)),
        _ => true,
    }
}

/// Whether a pointer to `ty` may be the start of an array of them, as the argument of an OpenCL kernel is.
pub fn is_bare_element(ty: &Type) -> bool {
    ty.spirv().is_none() || is_cooperative(ty) || PointerType::of(ty).is_some()
}
