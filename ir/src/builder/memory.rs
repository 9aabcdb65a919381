//! Buffers, accesses and addresses.

use super::Builder;
use crate::{Access, Alloc, Atomic, Binary, Expr, OFFSET_BITS, Op, Type, Value, Values};

impl Builder {
    pub fn alloc(&mut self, alloc: Alloc) -> Value {
        let space = alloc.space;
        let buffer = self.push(Op::Alloc(Box::new(alloc)), [Type::Buffer])[0];
        self.spaces[buffer] = Some(space);
        buffer
    }

    pub fn size_of(&mut self, buffer: Value) -> Value {
        self.pure(Expr::SizeOf(buffer), Type::I64)
    }

    /// Loads `count` consecutive values, each of which takes [`Type::bytes`].
    pub fn load(&mut self, access: Access, ty: Type, count: usize) -> Values {
        let Some(access) = self.unless_masked_off(access) else {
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
        if let Some(access) = self.unless_masked_off(access) {
            let values = values.iter().map(|&value| self.bits(value, 0, stored_as(self.type_of(value)))).collect();
            self.effect(Op::Store { access, values, asynchronous });
        }
    }

    pub fn atomic(&mut self, atomic: Atomic) -> Value {
        self.push(Op::Atomic(Box::new(atomic)), [self.type_of(atomic.value)])[0]
    }

    fn unless_masked_off(&self, access: Access) -> Option<Access> {
        match access.mask.and_then(|mask| self.as_constant(mask)) {
            Some(0) => None,
            Some(_) => Some(Access { mask: None, ..access }),
            None => Some(access),
        }
    }

    /// A pointer as an `i64`.
    pub fn address(&mut self, buffer: Value, offset: Value) -> Value {
        let (zeros, number) = (self.constant(Type::Int(OFFSET_BITS), 0), self.bits(buffer, 0, BUFFER_NUMBER));
        let start = self.pure(Expr::Concat(zeros, number), Type::I64);
        self.add(start, offset)
    }

    /// The buffer and the offset of an address. Where the address was made in sight, the buffer is the very same value.
    pub fn pointer(&mut self, address: Value) -> (Value, Value) {
        self.traced_pointer(address, 8).unwrap_or_else(|| {
            let offset = self.with_constant(Binary::And, address, (1 << OFFSET_BITS) - 1);
            (self.bits(address, OFFSET_BITS.into(), Type::Buffer), offset)
        })
    }

    fn traced_pointer(&mut self, address: Value, depth: u32) -> Option<(Value, Value)> {
        let depth = depth.checked_sub(1)?;
        match self.definition(address)? {
            Expr::Concat(_, number) if self.type_of(number) == BUFFER_NUMBER => match self.definition(number)? {
                Expr::Bits(buffer, 0) if self.type_of(buffer) == Type::Buffer => Some((buffer, self.index(0))),
                _ => None,
            },
            Expr::Binary(Binary::Add, a, b) => [(a, b), (b, a)].into_iter().find_map(|(base, more)| {
                let (buffer, offset) = self.traced_pointer(base, depth)?;
                Some((buffer, self.add(offset, more)))
            }),
            _ => None,
        }
    }
}

const BUFFER_NUMBER: Type = Type::Int(64 - OFFSET_BITS);

fn stored_as(ty: Type) -> Type {
    if ty.bits() == ty.bytes() * 8 { ty } else { Type::Int(ty.bytes() as u8 * 8) }
}
