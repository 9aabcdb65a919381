//! Allocates memrefs, and finds, checks, loads and stores their elements.
//!
//! A *position* counts elements from a memref's base. An element may be several scalars, and counts here are of scalars.

use super::{Level, Lowering, MemRef, Pointer};
use crate::syntax::{MemorySpace, Type};
use warpcheck_ir::{
    self as ir, Alloc, Atomic, Binary, Compare, Error, FindingKind, Message, Ordering, Result, Scope, Space, Update,
    Value, Values,
};

impl MemRef {
    /// The type of an element's scalars, and how many it has.
    pub fn scalars(&self) -> Result<(ir::Type, usize)> {
        let count = self.element.scalar_count().filter(|&count| (1..=1 << 16).contains(&count));
        let refusal = || Error::unsupported(format!("warpcheck cannot keep a `{}` in a memref", self.element));
        Ok((self.element.scalar()?, count.ok_or_else(refusal)? as usize))
    }

    /// The bits from one element to the next.
    pub fn element_bits(&self) -> Result<i64> {
        let (scalar, count) = self.scalars()?;
        Ok(i64::from(if self.packed { scalar.bits() } else { scalar.bytes() * 8 }) * count as i64)
    }

    /// Whether elements of this type share bytes where memory is untyped.
    pub fn packs(element: &Type) -> bool {
        element.scalar().is_ok_and(|scalar| matches!(scalar.bits(), 2 | 4))
    }
}

impl Lowering<'_> {
    pub fn product(&mut self, factors: &[Value]) -> Value {
        factors.iter().fold(self.b.index(1), |product, &factor| self.b.mul(product, factor))
    }

    /// The strides of a row-major array.
    pub fn row_major(&mut self, sizes: &[Value]) -> Values {
        let mut strides = Values::from_elem(self.b.index(1), sizes.len());
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.b.mul(strides[dim], sizes[dim]);
        }
        strides
    }

    /// A row-major array at the start of `buffer`.
    pub fn contiguous(&mut self, buffer: Value, space: MemorySpace, element: &Type, sizes: &[Value]) -> MemRef {
        let (zero, strides) = (self.b.index(0), self.row_major(sizes));
        let base = Pointer::new(buffer, zero, space);
        MemRef { base, offset: zero, sizes: sizes.into(), strides, element: element.clone(), packed: false }
    }

    /// Where memory that says it is in `space` is made at the current level.
    pub fn placement(&self, space: MemorySpace) -> Space {
        match (self.level, space) {
            (Level::Host, _) => Space::Global,
            (_, MemorySpace::Workgroup) | (Level::Workgroup | Level::Subgroup, _) => Space::Workgroup,
            (Level::Thread, _) => Space::Private,
        }
    }

    /// A new row-major array. See [`Alloc::temporary`].
    pub fn allocate(
        &mut self,
        name: &str,
        space: Space,
        element: &Type,
        sizes: &[Value],
        temporary: bool,
    ) -> Result<MemRef> {
        let null = self.b.constant(ir::Type::Buffer, 0);
        let mut memref = self.contiguous(null, space.into(), element, sizes);
        let bytes = self.extent_bytes(&memref)?;
        memref.base.buffer =
            self.b.alloc(Alloc { space, bytes, name: name.into(), element: element.scalar()?, temporary });
        Ok(memref)
    }

    /// The bytes from a memref's base to the end of its last element.
    pub fn extent_bytes(&mut self, memref: &MemRef) -> Result<Value> {
        let known = memref.sizes.iter().filter_map(|&size| self.b.as_int(size));
        if known.fold(memref.element_bits()? as f64, |bits, size| bits * size.max(1) as f64) >= 2f64.powi(62) {
            return Err(Error::unsupported("this array is too large to address"));
        }
        let mut elements = self.product(&memref.sizes);
        if memref.strides != self.row_major(&memref.sizes) {
            let last: Values = memref.sizes.iter().map(|&size| self.b.with_constant(Binary::Add, size, -1)).collect();
            let (last, empty) = (self.dot(&last, &memref.strides), self.b.equals(elements, 0));
            let end = self.b.with_constant(Binary::Add, last, 1);
            elements = self.b.select(empty, elements, end);
        }
        let (end, bits) = (self.b.add(elements, memref.offset), memref.element_bits()?);
        if bits % 8 == 0 {
            return Ok(self.b.with_constant(Binary::Mul, end, bits / 8));
        }
        let bits = self.b.with_constant(Binary::Mul, end, bits);
        let bits = self.b.with_constant(Binary::Add, bits, 7);
        Ok(self.b.with_constant(Binary::DivU, bits, 8))
    }

    /// The sum of the products of two lists of indices.
    pub fn dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        a.iter().zip(b).fold(self.b.index(0), |sum, (&a, &b)| {
            let term = self.b.mul(a, b);
            self.b.add(sum, term)
        })
    }

    /// The position of the element at `indices`, with no check of bounds.
    pub fn position(&mut self, memref: &MemRef, indices: &[Value]) -> Result<Value> {
        if indices.len() != memref.rank() {
            return Err(Error::invalid(format!("{} indices are given for rank {}", indices.len(), memref.rank())));
        }
        let distance = self.dot(indices, &memref.strides);
        Ok(self.b.add(distance, memref.offset))
    }

    /// Reports an `index` that is outside dimension `dim`, where `mask` holds. A buffer resource has no such fault.
    pub fn check_index(&mut self, memref: &MemRef, dim: usize, index: Value, mask: Option<Value>) {
        if let Some(&size) = memref.sizes.get(dim).filter(|_| memref.base.window.is_none()) {
            self.check_bound(dim, index, size, mask);
        }
    }

    /// Reports an `index` for dimension `dim` that is not below its `size`, where `mask` holds.
    pub fn check_bound(&mut self, dim: usize, index: Value, size: Value, mask: Option<Value>) {
        let outside = self.b.compare(Compare::LeU, size, index);
        let failed = mask.map_or(outside, |mask| self.b.and(mask, outside));
        self.b.check(failed, FindingKind::OutOfBounds, || {
            Message::new(format!("index %d is out of bounds for dimension {dim}, of size %d"), &[index, size])
        });
    }

    /// The position of the element at `indices`, each of which is checked.
    pub fn checked_position(&mut self, memref: &MemRef, indices: &[Value], mask: Option<Value>) -> Result<Value> {
        indices.iter().enumerate().for_each(|(dim, &index)| self.check_index(memref, dim, index, mask));
        self.position(memref, indices)
    }

    /// The address of the byte that the element at `position` starts in.
    pub fn address(&mut self, memref: &MemRef, position: Value) -> Result<Pointer> {
        let bytes = match memref.element_bits()? {
            bits if bits % 8 == 0 => self.b.with_constant(Binary::Mul, position, bits / 8),
            bits => {
                let bit = self.b.with_constant(Binary::Mul, position, bits);
                self.b.with_constant(Binary::ShrS, bit, 3)
            }
        };
        Ok(Pointer { offset: self.b.add(memref.base.offset, bytes), ..memref.base })
    }

    /// Copies the elements within `sizes` one after another.
    pub fn copy_serially(&mut self, from: &MemRef, to: &MemRef, sizes: &[Value]) -> Result<()> {
        self.for_each_index(sizes, &mut |cx, indices| {
            let values = cx.load(from, indices)?;
            cx.store(to, indices, &values)
        })
    }

    /// Checks `indices` and loads the scalars of that element.
    pub fn load(&mut self, memref: &MemRef, indices: &[Value]) -> Result<Values> {
        let position = self.checked_position(memref, indices, None)?;
        self.load_at(memref, position, memref.scalars()?.1, None)
    }

    /// Checks `indices` and stores the scalars of that element.
    pub fn store(&mut self, memref: &MemRef, indices: &[Value], values: &[Value]) -> Result<()> {
        let position = self.checked_position(memref, indices, None)?;
        if values.len() != memref.scalars()?.1 {
            return Err(wrong_element(memref));
        }
        self.store_at(memref, position, values, None)
    }

    /// Loads `count` consecutive scalars as one wide access. Where `mask` does not hold they are 0.
    pub fn load_at(&mut self, memref: &MemRef, position: Value, count: usize, mask: Option<Value>) -> Result<Values> {
        let scalar = memref.scalars()?.0;
        if count == 0 {
            return Ok(Values::new());
        }
        if !memref.packed {
            let access = self.address(memref, position)?.access(mask);
            return Ok(self.b.load(access, scalar, count));
        }
        let field = |cx: &mut Self, i| {
            let (byte, shift) = cx.packed_field(memref, position, i)?;
            let byte = cx.b.load(byte.access(mask), ir::Type::I8, 1)[0];
            let low = cx.b.binary(Binary::ShrU, byte, shift);
            Ok(cx.b.bits(low, 0, scalar))
        };
        if !self.fills_bytes(memref, position, count)? {
            return (0..count).map(|i| field(self, i)).collect();
        }
        let (access, width) = (self.address(memref, position)?.access(mask), scalar.bits() as usize);
        let bytes = self.b.load(access, ir::Type::I8, count * width / 8);
        Ok((0..count).map(|i| self.b.bits(bytes[i * width / 8], (i * width % 8) as u32, scalar)).collect())
    }

    /// Stores consecutive scalars as one wide access, where `mask` holds.
    pub fn store_at(&mut self, memref: &MemRef, position: Value, values: &[Value], mask: Option<Value>) -> Result<()> {
        let scalar = memref.scalars()?.0;
        if values.iter().any(|&value| self.b.type_of(value) != scalar) {
            return Err(wrong_element(memref));
        }
        let access = self.address(memref, position)?.access(mask);
        if values.is_empty() {
        } else if !memref.packed {
            self.b.store(access, values);
        } else if self.fills_bytes(memref, position, values.len())? {
            let bytes = values.chunks(8 / scalar.bits() as usize).map(|fields| self.b.concat(fields, ir::Type::I8));
            let bytes: Values = bytes.collect();
            self.b.store(access, &bytes);
        } else {
            for (i, &value) in values.iter().enumerate() {
                let (byte, shift) = self.packed_field(memref, position, i)?;
                self.store_field(byte.access(mask), shift, value);
            }
        }
        Ok(())
    }

    /// Changes a part of a byte with atomics, as other threads may own the rest of it.
    fn store_field(&mut self, access: ir::Access, shift: Value, value: Value) {
        let ones = self.b.constant(ir::Type::I8, self.b.type_of(value).mask());
        let (field, value) = (self.b.binary(Binary::Shl, ones, shift), self.b.bits(value, 0, ir::Type::I8));
        for (op, value) in [(Binary::And, self.b.not(field)), (Binary::Or, self.b.binary(Binary::Shl, value, shift))] {
            let (update, ordering, scope) = (Update::Combine(op), Ordering::Relaxed, Scope::Device);
            self.b.atomic(Atomic { access, update, value, ordering, scope });
        }
    }

    /// The byte that holds scalar `i` from `position` on, and where in it the scalar starts.
    fn packed_field(&mut self, memref: &MemRef, position: Value, i: usize) -> Result<(Pointer, Value)> {
        let first = self.b.with_constant(Binary::Mul, position, memref.element_bits()?);
        let bit = self.b.with_constant(Binary::Add, first, i as i64 * i64::from(memref.scalars()?.0.bits()));
        let (byte, shift) = (self.b.with_constant(Binary::ShrS, bit, 3), self.b.with_constant(Binary::And, bit, 7));
        let offset = self.b.add(memref.base.offset, byte);
        Ok((Pointer { offset, ..memref.base }, self.b.bits(shift, 0, ir::Type::I8)))
    }

    /// Whether `count` packed scalars from `position` on are sure to be whole bytes.
    fn fills_bytes(&self, memref: &MemRef, position: Value, count: usize) -> Result<bool> {
        let start = self.trailing_zeros(position, 6) + memref.element_bits()?.trailing_zeros();
        Ok(start >= 3 && (count * memref.scalars()?.0.bits() as usize).is_multiple_of(8))
    }

    /// How many low bits of an index are sure to be zero, by what is seen within `depth` steps.
    fn trailing_zeros(&self, value: Value, depth: u32) -> u32 {
        let of = |value| self.trailing_zeros(value, depth - 1);
        match (self.b.as_constant(value), self.b.definition(value).filter(|_| depth > 0)) {
            (Some(bits), _) => bits.trailing_zeros(),
            (_, Some(ir::Expr::Binary(Binary::Add | Binary::Sub, a, b))) => of(a).min(of(b)),
            (_, Some(ir::Expr::Binary(Binary::Mul, a, b))) => of(a) + of(b),
            _ => 0,
        }
    }
}

fn wrong_element(memref: &MemRef) -> Error {
    Error::invalid(format!("this value does not have the memref's element type, `{}`", memref.element))
}
