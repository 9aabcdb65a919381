//! Pointers, which are a buffer and an offset into it, and their conversion from integers.

use crate::syntax::MemorySpace;
use warpcheck_ir::{self as ir, Access, Binary, Builder, Compare, Error, Expr, FindingKind, Message, Result, Value};

/// How many definitions are followed back from a narrow integer in search of the address that it was cut from.
const TRACE_DEPTH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub buffer: Value,
    /// An `i64`, in bytes.
    pub offset: Value,
    /// See [`Access::window`].
    pub window: Option<[Value; 2]>,
    pub space: MemorySpace,
}

impl Pointer {
    pub fn new(buffer: Value, offset: Value, space: MemorySpace) -> Pointer {
        Pointer { buffer, offset, window: None, space }
    }

    /// The pointer that an `i64` address stands for.
    pub fn from_address(b: &mut Builder, address: Value, space: MemorySpace) -> Pointer {
        let (buffer, offset) = b.pointer(address);
        Pointer::new(buffer, offset, space)
    }

    /// Like [`Pointer::from_address`], for an integer of any width. A narrow one has lost its buffer, so its definition
    /// must show the address that it was cut from.
    pub fn from_integer(b: &mut Builder, integer: Value, space: MemorySpace) -> Result<Pointer> {
        let is_whole = b.type_of(integer) == ir::Type::I64 || b.as_constant(integer).is_some();
        let address = if is_whole { Some(b.bits(integer, 0, ir::Type::I64)) } else { before_truncation(b, integer) };
        let message = "warpcheck cannot make a pointer of a narrow integer that is not plainly an address";
        Ok(Pointer::from_address(b, address.ok_or_else(|| Error::unsupported(message))?, space))
    }

    pub fn access(self, mask: Option<Value>) -> Access {
        Access { buffer: self.buffer, offset: self.offset, mask, window: self.window, queue: None }
    }

    /// The address `bytes` further on.
    pub fn advanced(self, b: &mut Builder, bytes: Value) -> Pointer {
        Pointer { offset: b.add(self.offset, bytes), ..self }
    }

    /// Reports a copy of `bytes` from here whose two ranges are neither the same nor apart, as `memcpy` needs.
    pub fn check_copy_overlap(self, b: &mut Builder, to: Pointer, bytes: Value) {
        let zero = b.index(0);
        let starts = [self.buffer, to.buffer].map(|buffer| b.address(buffer, zero));
        let is_same_buffer = b.compare(Compare::Eq, starts[0], starts[1]);
        let lower = b.binary(Binary::MinS, self.offset, to.offset);
        let higher = b.binary(Binary::MaxS, self.offset, to.offset);
        let distance = b.sub(higher, lower);
        let is_near = b.compare(Compare::LtU, distance, bytes);
        let is_moved = b.compare(Compare::Ne, lower, higher);
        let is_partial = b.and(is_near, is_moved);
        let overlaps = b.and(is_same_buffer, is_partial);
        b.check(overlaps, FindingKind::UndefinedBehavior, || {
            Message::new("a copy of %d bytes overlaps its source, which is %d bytes away", &[bytes, distance])
        });
    }

    pub(super) fn map(self, f: &mut impl FnMut(Value) -> Value) -> Pointer {
        Pointer { buffer: f(self.buffer), offset: f(self.offset), window: self.window.map(|ends| ends.map(f)), ..self }
    }
}

/// The 64-bit address that `narrow` was truncated from, plus what has been added since.
pub(super) fn before_truncation(b: &mut Builder, narrow: Value) -> Option<Value> {
    trace_address(b, narrow, TRACE_DEPTH)
}

fn trace_address(b: &mut Builder, narrow: Value, depth: u32) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    match b.definition(b.untainted(narrow))? {
        Expr::Bits(address, 0) if b.type_of(address) == ir::Type::I64 => b.traced_pointer(address).map(|_| address),
        Expr::Binary(Binary::Add, x, y) => [(x, y), (y, x)].into_iter().find_map(|(base, more)| {
            let base = trace_address(b, base, depth)?;
            let more = b.resize(more, ir::Type::I64, true);
            Some(b.add(base, more))
        }),
        _ => None,
    }
}
