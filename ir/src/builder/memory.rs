//! Buffers, accesses and addresses.

use super::Builder;
use crate::{Access, Alloc, Atomic, Binary, Expr, OFFSET_BITS, Op, Space, Type, Value, Values};

/// The type of the part of an address that lies above the offset.
const BUFFER_NUMBER: Type = Type::Int(64 - OFFSET_BITS);

/// How many definitions [`Builder::pointer`] follows back from an address in search of its buffer.
const TRACE_DEPTH: u32 = 8;

impl Builder {
    pub fn alloc(&mut self, alloc: Alloc) -> Value {
        let space = alloc.space;
        let buffer = self.push(Op::Alloc(Box::new(alloc)), [Type::Buffer])[0];
        self.spaces[buffer] = Some(space);
        buffer
    }

    /// The address space of a buffer that this builder allocated.
    pub fn space_of(&self, buffer: Value) -> Option<Space> {
        self.spaces[buffer]
    }

    pub fn size_of(&mut self, buffer: Value) -> Value {
        self.pure(Expr::SizeOf(buffer), Type::I64)
    }

    /// Loads `count` consecutive values, each of which takes [`Type::bytes`].
    pub fn load(&mut self, access: Access, ty: Type, count: usize) -> Values {
        let Some(access) = self.fold_mask(access) else {
            return Values::from_elem(self.constant(ty, 0), count);
        };
        let loaded = self.push(Op::Load(access), std::iter::repeat_n(stored_as(ty), count));
        loaded.into_iter().map(|value| self.bits(value, 0, ty)).collect()
    }

    /// Stores values of one type, each in [`Type::bytes`].
    pub fn store(&mut self, access: Access, values: &[Value]) {
        self.store_with(access, values, false);
    }

    pub fn store_with(&mut self, access: Access, values: &[Value], asynchronous: bool) {
        if let Some(access) = self.fold_mask(access) {
            let values = values.iter().map(|&value| self.bits(value, 0, stored_as(self.type_of(value)))).collect();
            self.effect(Op::Store { access, values, asynchronous });
        }
    }

    pub fn atomic(&mut self, atomic: Atomic) -> Value {
        self.push(Op::Atomic(Box::new(atomic)), [self.type_of(atomic.value)])[0]
    }

    /// Folds a constant mask: drops it if it is true, and the whole access if it is false.
    fn fold_mask(&self, access: Access) -> Option<Access> {
        match access.mask.and_then(|mask| self.as_constant(mask)) {
            Some(0) => None,
            Some(_) => Some(Access { mask: None, ..access }),
            None => Some(access),
        }
    }

    /// A pointer as an `i64`, as `ptrtoint` gives it.
    pub fn address(&mut self, buffer: Value, offset: Value) -> Value {
        let zeros = self.constant(Type::Int(OFFSET_BITS), 0);
        let number = self.bits(buffer, 0, BUFFER_NUMBER);
        let start = self.pure(Expr::Concat(zeros, number), Type::I64);
        self.add(start, offset)
    }

    /// The buffer and the offset of an address, as `inttoptr` gives them. If the address comes from
    /// [`Builder::address`] and additions, the buffer is the original value, so analyses still know which it is.
    pub fn pointer(&mut self, address: Value) -> (Value, Value) {
        if let Some(pointer) = self.traced_pointer(address) {
            return pointer;
        }
        // The nearest buffer, since a pointer may lie before the start of its own.
        let rounded = self.with_constant(Binary::Add, address, 1 << (OFFSET_BITS - 1));
        let buffer = self.bits(rounded, OFFSET_BITS.into(), Type::Buffer);
        let zero = self.constant(Type::I64, 0);
        let start = self.address(buffer, zero);
        (buffer, self.sub(address, start))
    }

    /// [`Builder::pointer`], if the address's definition shows its buffer.
    pub fn traced_pointer(&mut self, address: Value) -> Option<(Value, Value)> {
        self.trace(address, TRACE_DEPTH)
    }

    fn trace(&mut self, address: Value, depth: u32) -> Option<(Value, Value)> {
        let depth = depth.checked_sub(1)?;
        match self.definition(self.untainted(address))? {
            Expr::Concat(_, number) if self.type_of(number) == BUFFER_NUMBER => match self.definition(number)? {
                Expr::Bits(buffer, 0) if self.type_of(buffer) == Type::Buffer => Some((buffer, self.index(0))),
                _ => None,
            },
            Expr::Binary(Binary::Add, a, b) => [(a, b), (b, a)].into_iter().find_map(|(base, addend)| {
                let (buffer, offset) = self.trace(base, depth)?;
                Some((buffer, self.add(offset, addend)))
            }),
            // Aligning an address down leaves its buffer alone.
            Expr::Binary(Binary::And, base, mask) if self.as_int(mask).is_some_and(|mask| mask >> 32 == -1) => {
                let (buffer, offset) = self.trace(base, depth)?;
                Some((buffer, self.and(offset, mask)))
            }
            _ => None,
        }
    }
}

/// The type that holds a `ty` in memory: itself, or an integer that pads it to [`Type::bytes`].
fn stored_as(ty: Type) -> Type {
    if ty.bits() == ty.bytes() * 8 { ty } else { Type::Int(ty.bytes() as u8 * 8) }
}
