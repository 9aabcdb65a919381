//! The types of the `spirv` dialect.

use super::{Name, Type, TypeKind};

#[derive(Clone, Debug)]
pub struct SpirvType {
    pub kind: SpirvKind,
    /// As the source writes it.
    pub text: Name,
    /// How many types it is made of, with aliases expanded. This bounds the cost of a walk over it.
    pub(super) tree_size: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SpirvKind {
    Pointer {
        pointee: Type,
        storage_class: Name,
    },
    /// A runtime array has no `length`. A matrix is an array of its columns.
    Array {
        length: Option<u64>,
        element: Type,
        stride: Option<u64>,
    },
    Struct {
        members: Vec<StructMember>,
        /// Those of the struct and of its members, other than offsets.
        decorations: Vec<Name>,
    },
    CooperativeMatrix {
        shape: [i64; 2],
        element: Type,
        scope: Name,
        /// `MatrixA`, `MatrixB` or `MatrixAcc`.
        role: Name,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct StructMember {
    pub ty: Type,
    pub offset: Option<u64>,
}

impl SpirvType {
    pub(super) fn new(kind: SpirvKind, text: Name) -> SpirvType {
        let size_of = |ty: &Type| if let TypeKind::Spirv(inner) = ty.kind() { inner.tree_size } else { 1 };
        let inner_size = match &kind {
            SpirvKind::Pointer { pointee: inner, .. }
            | SpirvKind::Array { element: inner, .. }
            | SpirvKind::CooperativeMatrix { element: inner, .. } => size_of(inner),
            SpirvKind::Struct { members, .. } => members.iter().map(|member| size_of(&member.ty)).sum(),
        };
        SpirvType { kind, text, tree_size: 1 + inner_size }
    }
}

impl PartialEq for SpirvType {
    fn eq(&self, other: &SpirvType) -> bool {
        self.kind == other.kind
    }
}

impl Type {
    pub fn spirv(&self) -> Option<&SpirvKind> {
        if let TypeKind::Spirv(ty) = self.kind() { Some(&ty.kind) } else { None }
    }
}
