//! A memref's descriptor: how one is allocated, and how its elements are addressed.
//!
//! A *position* is a linear index: it counts elements from a memref's base, and includes its offset.

use super::{Pointer, Val, indexing};
use crate::syntax::{MemorySpace, Type};
use warpcheck_ir::{self as ir, Alloc, Binary, Builder, Error, Result, Space, Value, Values};

/// The longest vector that may be the element of a memref.
const MOST_ELEMENT_SCALARS: u64 = 1 << 16;

/// MLIR's descriptor of a memref. An unranked memref keeps that of the memref that it was cast from.
#[derive(Clone, Debug, PartialEq)]
pub struct MemRef {
    pub base: Pointer,
    /// In elements, as the strides are. All of these are `i64`s.
    pub offset: Value,
    pub sizes: Values,
    pub strides: Values,
    pub element: Type,
    /// Whether elements narrower than a byte share bytes, as they do in IREE's bindings.
    pub packed: bool,
}

impl MemRef {
    /// A row-major array at the start of `buffer`.
    pub fn contiguous(b: &mut Builder, buffer: Value, space: MemorySpace, element: &Type, sizes: &[Value]) -> MemRef {
        let zero = b.index(0);
        MemRef {
            base: Pointer::new(buffer, zero, space),
            offset: zero,
            sizes: sizes.into(),
            strides: indexing::row_major_strides(b, sizes),
            element: element.clone(),
            packed: false,
        }
    }

    /// A new row-major array. See [`Alloc::temporary`].
    pub fn allocate(
        b: &mut Builder,
        name: &str,
        space: Space,
        element: &Type,
        sizes: &[Value],
        temporary: bool,
    ) -> Result<MemRef> {
        let null = b.constant(ir::Type::Buffer, 0);
        let mut memref = MemRef::contiguous(b, null, space.into(), element, sizes);
        let bytes = memref.extent_bytes(b)?;
        memref.base.buffer = b.alloc(Alloc { space, bytes, name: name.into(), element: element.scalar()?, temporary });
        Ok(memref)
    }

    /// The memref of an LLVM descriptor: two pointers, the offset, the sizes and the strides.
    pub fn from_descriptor(b: &mut Builder, fields: &[Val], rank: usize, element: &Type) -> Option<MemRef> {
        let [_, Val::Pointer(base), numbers @ ..] = fields else { return None };
        let numbers: Values = Val::flatten(numbers).iter().map(|&value| b.resize(value, ir::Type::I64, true)).collect();
        let (&offset, lists) = numbers.split_first().filter(|(_, lists)| lists.len() == 2 * rank)?;
        let (sizes, strides) = lists.split_at(rank);
        let element = element.clone();
        Some(MemRef { base: *base, offset, sizes: sizes.into(), strides: strides.into(), element, packed: false })
    }

    /// The integers of its LLVM descriptor.
    pub fn offset_sizes_and_strides(&self) -> Vec<Value> {
        [&[self.offset], &self.sizes[..], &self.strides[..]].concat()
    }

    /// Whether elements of this type share bytes when they are a view of untyped memory.
    pub fn is_packable(element: &Type) -> bool {
        element.scalar().is_ok_and(|scalar| matches!(scalar.bits(), 2 | 4))
    }

    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// How many scalars an element has. It has several if it is a vector or a complex number.
    pub fn element_scalars(&self) -> Result<usize> {
        self.element.scalar()?;
        match self.element.scalar_count() {
            Some(count @ 1..=MOST_ELEMENT_SCALARS) => Ok(count as usize),
            _ => Err(Error::unsupported(format!("warpcheck cannot keep a `{}` in a memref", self.element))),
        }
    }

    /// The type of an element's scalars.
    pub fn scalar_type(&self) -> Result<ir::Type> {
        self.element_scalars()?;
        self.element.scalar()
    }

    /// The bits from one element to the next.
    pub fn element_bits(&self) -> Result<i64> {
        let scalar = self.element.scalar()?;
        let scalar_bits = if self.packed { scalar.bits() } else { scalar.bytes() * 8 };
        Ok(i64::from(scalar_bits) * self.element_scalars()? as i64)
    }

    /// The bytes from the base to the end of the last element.
    pub fn extent_bytes(&self, b: &mut Builder) -> Result<Value> {
        let element_bits = self.element_bits()?;
        let static_sizes = self.sizes.iter().filter_map(|&size| b.as_int(size));
        if static_sizes.fold(element_bits as f64, |bits, size| bits * size.max(1) as f64) >= 2f64.powi(62) {
            return Err(Error::unsupported("this array is too large to address"));
        }
        let mut elements = indexing::product(b, &self.sizes);
        if self.strides != indexing::row_major_strides(b, &self.sizes) {
            let last_index: Values = self.sizes.iter().map(|&size| b.with_constant(Binary::Add, size, -1)).collect();
            let last = indexing::dot(b, &last_index, &self.strides);
            let is_empty = b.equals(elements, 0);
            let end = b.with_constant(Binary::Add, last, 1);
            elements = b.select(is_empty, elements, end);
        }
        let end = b.add(elements, self.offset);
        if element_bits % 8 == 0 {
            return Ok(b.with_constant(Binary::Mul, end, element_bits / 8));
        }
        let bits = b.with_constant(Binary::Mul, end, element_bits);
        let rounded_up = b.with_constant(Binary::Add, bits, 7);
        Ok(b.with_constant(Binary::DivU, rounded_up, 8))
    }

    /// The position of the element at `indices`, with no check of bounds.
    pub fn position(&self, b: &mut Builder, indices: &[Value]) -> Result<Value> {
        if indices.len() != self.rank() {
            return Err(Error::invalid(format!("{} indices are given for rank {}", indices.len(), self.rank())));
        }
        let distance = indexing::dot(b, indices, &self.strides);
        Ok(b.add(distance, self.offset))
    }

    /// The position of the element at `indices`, each of which is checked where `mask` holds.
    pub fn checked_position(&self, b: &mut Builder, indices: &[Value], mask: Option<Value>) -> Result<Value> {
        for (dim, &index) in indices.iter().enumerate() {
            self.check_index(b, dim, index, mask);
        }
        self.position(b, indices)
    }

    /// Reports an `index` that is outside dimension `dim`, where `mask` holds.
    pub fn check_index(&self, b: &mut Builder, dim: usize, index: Value, mask: Option<Value>) {
        // An access outside one of AMD's buffer resources is well defined.
        if self.base.window.is_none() && dim < self.rank() {
            indexing::check_bound(b, dim, index, self.sizes[dim], mask);
        }
    }

    /// The address of the byte that the element at `position` starts in.
    pub fn address(&self, b: &mut Builder, position: Value) -> Result<Pointer> {
        let bits = self.element_bits()?;
        let bytes = if bits % 8 == 0 {
            b.with_constant(Binary::Mul, position, bits / 8)
        } else {
            let bit = b.with_constant(Binary::Mul, position, bits);
            b.with_constant(Binary::ShrS, bit, 3)
        };
        Ok(self.base.advanced(b, bytes))
    }
}
