//! MLIR's types.

use super::{Attr, DYNAMIC, Parametric, SpirvType};
use std::fmt;
use std::sync::Arc;
use warpcheck_ir::{self as ir, Error, Result};

/// A type. It is cheap to clone, and prints as MLIR would.
#[derive(Clone, Debug)]
pub struct Type(Arc<TypeKind>);

#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    Index,
    Int(u32, Signedness),
    Float(ir::Float),
    Complex(Type),
    Vector(Shaped),
    Tensor(Shaped),
    MemRef(Shaped),
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    /// `!llvm.ptr`, with the number of its address space. `pointee` is the element type that LLVM 16 may state.
    Pointer {
        space: u32,
        /// Whether the data layout gives it 32 bits, and not 64.
        is_narrow: bool,
        pointee: Option<Type>,
    },
    Struct {
        fields: Vec<Type>,
        packed: bool,
    },
    Array(u64, Type),
    Spirv(SpirvType),
    /// Any other type, such as `!gpu.async.token` or `f128`. The name is empty where an op's syntax leaves it out.
    Other(Arc<Parametric>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

/// The parts of a vector, tensor or memref type.
#[derive(Clone, Debug, PartialEq)]
pub struct Shaped {
    /// Each size, or [`DYNAMIC`]. Empty if the type is not `ranked`.
    pub shape: Vec<i64>,
    pub ranked: bool,
    pub scalable: bool,
    pub element: Type,
    /// A memref's `strided<…>` or affine map.
    pub layout: Option<Attr>,
    /// A memref's memory space, or a tensor's encoding.
    pub space: Option<Attr>,
}

/// The memory that a memref or a pointer says that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemorySpace {
    /// Global memory, or no stated space.
    Global,
    Workgroup,
    Private,
    /// Global memory behind one of AMD's buffer resources.
    Resource,
}

impl MemorySpace {
    /// Reads LLVM's number of an address space.
    pub fn numbered(number: i64) -> MemorySpace {
        match number {
            3 => MemorySpace::Workgroup,
            5 => MemorySpace::Private,
            7..=9 => MemorySpace::Resource,
            _ => MemorySpace::Global,
        }
    }

    pub fn of(attr: &Attr) -> MemorySpace {
        match attr.keyword() {
            Some("workgroup" | "Workgroup" | "shared") => MemorySpace::Workgroup,
            Some("private" | "Function" | "local") => MemorySpace::Private,
            Some("fat_raw_buffer" | "buffer_rsrc" | "fat_structured_buffer") => MemorySpace::Resource,
            _ => MemorySpace::numbered(attr.int().unwrap_or(0)),
        }
    }
}

impl From<ir::Space> for MemorySpace {
    fn from(space: ir::Space) -> MemorySpace {
        match space {
            ir::Space::Global => MemorySpace::Global,
            ir::Space::Workgroup => MemorySpace::Workgroup,
            ir::Space::Private => MemorySpace::Private,
        }
    }
}

impl Shaped {
    pub fn new(shape: &[i64], element: Type) -> Shaped {
        Shaped { shape: shape.to_vec(), ranked: true, scalable: false, element, layout: None, space: None }
    }

    /// How many elements there are, if that is known and fits.
    pub fn count(&self) -> Option<u64> {
        if !self.ranked || self.shape.iter().any(|&size| size < 0) {
            return None;
        }
        let count = self.shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size))?;
        Some(count as u64)
    }

    pub fn memory_space(&self) -> MemorySpace {
        self.space.as_ref().map_or(MemorySpace::Global, MemorySpace::of)
    }
}

impl Type {
    pub fn new(kind: TypeKind) -> Type {
        Type(Arc::new(kind))
    }

    pub fn index() -> Type {
        Type::new(TypeKind::Index)
    }

    pub fn int(bits: u32) -> Type {
        Type::new(TypeKind::Int(bits, Signedness::Signless))
    }

    /// A pointer of 64 bits into the address space with this number.
    pub fn pointer(space: u32) -> Type {
        Type::new(TypeKind::Pointer { space, is_narrow: false, pointee: None })
    }

    pub fn vector(shape: &[i64], element: Type) -> Type {
        Type::new(TypeKind::Vector(Shaped::new(shape, element)))
    }

    /// A dialect's type with no parameters, such as `gpu.async.token`.
    pub fn named(name: &str) -> Type {
        Type::new(TypeKind::Other(Arc::new(Parametric { name: name.into(), ..Parametric::default() })))
    }

    pub fn kind(&self) -> &TypeKind {
        &self.0
    }

    pub fn shaped(&self) -> Option<&Shaped> {
        match self.kind() {
            TypeKind::Vector(shaped) | TypeKind::Tensor(shaped) | TypeKind::MemRef(shaped) => Some(shaped),
            _ => None,
        }
    }

    /// The sizes of a shaped type, and none for any other.
    pub fn shape(&self) -> &[i64] {
        self.shaped().map_or(&[], |shaped| &shaped.shape)
    }

    /// The element of a shaped type, and any other type itself.
    pub fn element(&self) -> &Type {
        self.shaped().map_or(self, |shaped| &shaped.element)
    }

    /// The same shape, or none, with another element.
    pub fn with_element(&self, element: Type) -> Type {
        Type::new(match self.kind() {
            TypeKind::Vector(shaped) => TypeKind::Vector(Shaped { element, ..shaped.clone() }),
            TypeKind::Tensor(shaped) => TypeKind::Tensor(Shaped { element, ..shaped.clone() }),
            TypeKind::MemRef(shaped) => TypeKind::MemRef(Shaped { element, ..shaped.clone() }),
            _ => return element,
        })
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.kind(), TypeKind::Vector(_))
    }

    pub fn is_tensor(&self) -> bool {
        matches!(self.kind(), TypeKind::Tensor(_))
    }

    pub fn is_memref(&self) -> bool {
        matches!(self.kind(), TypeKind::MemRef(_))
    }

    pub fn other(&self) -> Option<&Parametric> {
        if let TypeKind::Other(other) = self.kind() { Some(other) } else { None }
    }

    /// The IR's type for a number, or for the numbers that a shaped or complex type is made of.
    pub fn scalar(&self) -> Result<ir::Type> {
        match self.kind() {
            TypeKind::Index => Ok(ir::Type::I64),
            TypeKind::Int(bits @ 1..=64, _) => Ok(ir::Type::Int(*bits as u8)),
            TypeKind::Float(format) => Ok(ir::Type::Float(*format)),
            TypeKind::Complex(part) => part.scalar(),
            _ if let Some(shaped) = self.shaped() => shaped.element.scalar(),
            _ => Err(Error::unsupported(format!("warpcheck cannot compute with the type `{self}`"))),
        }
    }

    /// How many scalars a number, a complex number or a vector of either is made of.
    pub fn scalar_count(&self) -> Option<u64> {
        match self.kind() {
            TypeKind::Index | TypeKind::Int(..) | TypeKind::Float(_) => Some(1),
            TypeKind::Complex(_) => Some(2),
            TypeKind::Vector(shaped) if !shaped.scalable => shaped.count()?.checked_mul(shaped.element.scalar_count()?),
            _ => None,
        }
    }
}

impl From<ir::Type> for Type {
    fn from(ty: ir::Type) -> Type {
        if let ir::Type::Float(format) = ty { Type::new(TypeKind::Float(format)) } else { Type::int(ty.bits()) }
    }
}

impl PartialEq for Type {
    /// Dialects print their types in several ways, so those are told apart only by name.
    fn eq(&self, other: &Type) -> bool {
        if Arc::ptr_eq(&self.0, &other.0) {
            return true;
        }
        // An op's custom form may leave out a type's name. Such a type matches any.
        let is_unnamed = |ty: &Type| ty.other().is_some_and(|other| other.name.is_empty());
        match (self.kind(), other.kind()) {
            _ if is_unnamed(self) || is_unnamed(other) => true,
            (TypeKind::Other(a), TypeKind::Other(b)) => a.name == b.name,
            (a, b) => a == b,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        match self.kind() {
            TypeKind::Index => f.write_str("index"),
            TypeKind::Int(bits, Signedness::Signless) => write!(f, "i{bits}"),
            TypeKind::Int(bits, Signedness::Signed) => write!(f, "si{bits}"),
            TypeKind::Int(bits, Signedness::Unsigned) => write!(f, "ui{bits}"),
            TypeKind::Float(format) => f.write_str(format.name()),
            TypeKind::Complex(part) => write!(f, "complex<{part}>"),
            TypeKind::Vector(shaped) => write!(f, "vector<{shaped}>"),
            TypeKind::Tensor(shaped) => write!(f, "tensor<{shaped}>"),
            TypeKind::MemRef(shaped) => write!(f, "memref<{shaped}>"),
            TypeKind::Function { inputs, results } => write!(f, "({}) -> ({})", list(inputs), list(results)),
            TypeKind::Pointer { space: 1, pointee: Some(pointee), .. } => write!(f, "ptr<{pointee}>"),
            TypeKind::Pointer { space: 0, .. } => f.write_str("!llvm.ptr"),
            TypeKind::Pointer { space, .. } => write!(f, "!llvm.ptr<{space}>"),
            TypeKind::Struct { fields, .. } => write!(f, "!llvm.struct<({})>", list(fields)),
            TypeKind::Array(length, element) => write!(f, "!llvm.array<{length} x {element}>"),
            TypeKind::Spirv(ty) => f.write_str(&ty.text),
            TypeKind::Other(other) if other.name.contains('.') => write!(f, "!{other}"),
            TypeKind::Other(other) => write!(f, "{other}"),
        }
    }
}

impl fmt::Display for Shaped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.ranked {
            f.write_str("*x")?;
        }
        for &size in &self.shape {
            if size == DYNAMIC { f.write_str("?x")? } else { write!(f, "{size}x")? }
        }
        write!(f, "{}", self.element)?;
        for attr in self.layout.iter().chain(&self.space) {
            match attr {
                Attr::Int(number, _) => write!(f, ", {number}")?,
                Attr::Parametric(attr) if attr.name.contains('.') => write!(f, ", #{attr}")?,
                Attr::Parametric(attr) => write!(f, ", {attr}")?,
                _ => f.write_str(", …")?,
            }
        }
        Ok(())
    }
}
