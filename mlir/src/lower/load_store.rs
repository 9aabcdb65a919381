//! Loads and stores the elements of a memref, also where several share a byte.

use super::{Lowering, MemRef, Pointer, control, indexing};
use warpcheck_ir::{self as ir, Atomic, Binary, Builder, Error, Ordering, Result, Scope, Update, Value, Values};

impl MemRef {
    /// Checks `indices` and loads the scalars of that element.
    pub fn load(&self, b: &mut Builder, indices: &[Value]) -> Result<Values> {
        let position = self.checked_position(b, indices, None)?;
        self.load_at(b, position, self.element_scalars()?, None)
    }

    /// Checks `indices` and stores the scalars of that element.
    pub fn store(&self, b: &mut Builder, indices: &[Value], values: &[Value]) -> Result<()> {
        let position = self.checked_position(b, indices, None)?;
        if values.len() != self.element_scalars()? {
            return Err(self.wrong_element());
        }
        self.store_at(b, position, values, None)
    }

    /// Copies the elements within `sizes` to `target`, one after another.
    pub fn copy_serially(&self, cx: &mut Lowering, target: &MemRef, sizes: &[Value]) -> Result<()> {
        control::for_each_index(cx, sizes, &mut |cx, indices| {
            let values = self.load(&mut cx.b, indices)?;
            target.store(&mut cx.b, indices, &values)
        })
    }

    /// Loads `count` consecutive scalars as one wide access. Where `mask` does not hold they are 0.
    pub fn load_at(&self, b: &mut Builder, position: Value, count: usize, mask: Option<Value>) -> Result<Values> {
        let scalar = self.scalar_type()?;
        if count == 0 {
            return Ok(Values::new());
        }
        self.check_natural_alignment(b, mask)?;
        if !self.packed {
            let access = self.address(b, position)?.access(mask);
            return Ok(b.load(access, scalar, count));
        }
        if self.covers_whole_bytes(b, position, count)? {
            let access = self.address(b, position)?.access(mask);
            let width = scalar.bits() as usize;
            let bytes = b.load(access, ir::Type::I8, count * width / 8);
            return Ok((0..count).map(|i| b.bits(bytes[i * width / 8], (i * width % 8) as u32, scalar)).collect());
        }
        let mut values = Values::new();
        for i in 0..count {
            let field = self.bit_field(b, position, i)?;
            let byte = b.load(field.byte.access(mask), ir::Type::I8, 1)[0];
            let shifted = b.binary(Binary::ShrU, byte, field.shift);
            values.push(b.bits(shifted, 0, scalar));
        }
        Ok(values)
    }

    /// Stores consecutive scalars as one wide access, where `mask` holds.
    pub fn store_at(&self, b: &mut Builder, position: Value, values: &[Value], mask: Option<Value>) -> Result<()> {
        let scalar = self.scalar_type()?;
        if values.iter().any(|&value| b.type_of(value) != scalar) {
            return Err(self.wrong_element());
        }
        let access = self.address(b, position)?.access(mask);
        if values.is_empty() {
            return Ok(());
        }
        self.check_natural_alignment(b, mask)?;
        if !self.packed {
            b.store(access, values);
        } else if self.covers_whole_bytes(b, position, values.len())? {
            let per_byte = 8 / scalar.bits() as usize;
            let bytes: Values = values.chunks(per_byte).map(|fields| b.concat(fields, ir::Type::I8)).collect();
            b.store(access, &bytes);
        } else {
            for (i, &value) in values.iter().enumerate() {
                self.bit_field(b, position, i)?.store(b, value, mask);
            }
        }
        Ok(())
    }

    /// An access needs at least its scalar's alignment, which a view of bytes may lack.
    pub fn check_natural_alignment(&self, b: &mut Builder, mask: Option<Value>) -> Result<()> {
        self.base.check_alignment(b, self.scalar_type()?.bytes().into(), mask);
        Ok(())
    }

    /// Reports a copy to `target` that overlaps its source, where both are contiguous views of one buffer.
    pub fn check_copy_overlap(&self, b: &mut Builder, target: &MemRef) -> Result<()> {
        if self.base.buffer != target.base.buffer {
            return Ok(());
        }
        let row_major = indexing::row_major_strides(b, &self.sizes);
        if self.strides == row_major && target.strides == row_major {
            let bytes = MemRef { offset: b.index(0), ..self.clone() }.extent_bytes(b)?;
            let from = self.address(b, self.offset)?;
            let to = target.address(b, target.offset)?;
            from.check_copy_overlap(b, to, bytes);
        }
        Ok(())
    }

    /// Where packed scalar number `i` from `position` on is.
    fn bit_field(&self, b: &mut Builder, position: Value, i: usize) -> Result<BitField> {
        let first_bit = b.with_constant(Binary::Mul, position, self.element_bits()?);
        let bit = b.with_constant(Binary::Add, first_bit, i as i64 * i64::from(self.scalar_type()?.bits()));
        let byte = b.with_constant(Binary::ShrS, bit, 3);
        let shift = b.with_constant(Binary::And, bit, 7);
        Ok(BitField { byte: self.base.advanced(b, byte), shift: b.bits(shift, 0, ir::Type::I8) })
    }

    /// Whether `count` packed scalars from `position` on are known to start and end on byte boundaries.
    fn covers_whole_bytes(&self, b: &Builder, position: Value, count: usize) -> Result<bool> {
        let zero_bits = b.known_trailing_zeros(position) + self.element_bits()?.trailing_zeros();
        let length = count * self.scalar_type()?.bits() as usize;
        Ok(zero_bits >= 3 && length.is_multiple_of(8))
    }

    fn wrong_element(&self) -> Error {
        Error::invalid(format!("this value does not have the memref's element type, `{}`", self.element))
    }
}

/// A part of a byte.
struct BitField {
    byte: Pointer,
    /// Its lowest bit, as an `i8`.
    shift: Value,
}

impl BitField {
    /// Clears the field and then sets it, with atomics, as other threads may write the rest of the byte.
    fn store(&self, b: &mut Builder, value: Value, mask: Option<Value>) {
        let ones = b.constant(ir::Type::I8, b.type_of(value).mask());
        let field_mask = b.binary(Binary::Shl, ones, self.shift);
        let widened = b.bits(value, 0, ir::Type::I8);
        let other_bits = b.not(field_mask);
        let new_bits = b.binary(Binary::Shl, widened, self.shift);
        for (op, value) in [(Binary::And, other_bits), (Binary::Or, new_bits)] {
            b.atomic(Atomic::new(self.byte.access(mask), Update::Combine(op), value, Ordering::Relaxed, Scope::Device));
        }
    }
}
