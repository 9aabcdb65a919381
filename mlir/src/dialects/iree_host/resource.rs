//! A range of bytes in device memory, and the lifetime of its allocation.

use crate::dialects::prelude::*;
use crate::syntax::OperandRef;
use std::sync::Arc;
use warpcheck_ir::{Access, Alloc, FindingKind, Message, Op, Space};

const WORD_BYTES: usize = 4;

#[derive(Clone, Copy)]
pub struct Resource {
    pub start: Pointer,
    /// An `i64`, in bytes.
    pub size: Value,
    /// A buffer of one byte that holds its [`Lifetime`]. Allocation and deallocation on a queue write it and every
    /// command reads it, so a command that is not ordered between them races with one of them.
    lifetime: Value,
}

#[derive(Clone, Copy)]
enum Lifetime {
    /// It was not allocated on a queue, and IREE's runtime ignores a deallocation of it.
    Permanent = 0,
    Allocated = 1,
    Deallocated = 2,
}

/// The lifetime buffer that all permanent resources share.
#[derive(Default)]
struct PermanentLifetime(Option<Value>);

impl Resource {
    pub fn permanent(cx: &mut Lowering, start: Pointer, size: Value) -> Resource {
        let PermanentLifetime(shared) = cx.dialect_state.get_or_default();
        let lifetime =
            *shared.get_or_insert_with(|| cx.prologue.data(&mut cx.b, "a lifetime", [Lifetime::Permanent as u8]));
        Resource { start, size, lifetime }
    }

    fn whole(cx: &mut Lowering, buffer: Value, size: Value) -> Resource {
        let start = Pointer::new(buffer, cx.b.index(0), MemorySpace::Global);
        Resource::permanent(cx, start, size)
    }

    pub fn null(cx: &mut Lowering) -> Resource {
        let buffer = cx.b.constant(ir::Type::Buffer, 0);
        let size = cx.b.index(0);
        Resource::whole(cx, buffer, size)
    }

    /// One that holds `bytes` from the start of the program.
    pub fn of_data(cx: &mut Lowering, name: &str, mut bytes: Arc<[u8]>) -> Resource {
        let size = cx.b.index(bytes.len() as i64);
        let padding = bytes.len().next_multiple_of(WORD_BYTES) - bytes.len();
        if padding > 0 && binds_words(cx) {
            bytes = bytes.iter().copied().chain(std::iter::repeat_n(0, padding)).collect();
        }
        let buffer = cx.prologue.data(&mut cx.b, name, bytes);
        Resource::whole(cx, buffer, size)
    }

    /// A permanent one whose bytes are unwritten.
    pub fn allocate(cx: &mut Lowering, name: &str, size: Value) -> Resource {
        let room = bound_size(cx, size);
        let buffer = allocate_bytes(&mut cx.b, name, room, false);
        Resource::whole(cx, buffer, size)
    }

    /// Room for a value of the phases before allocation. It is freed after its last use.
    pub fn temporary(cx: &mut Lowering, size: Value) -> Resource {
        let buffer = allocate_bytes(&mut cx.b, "a resource", size, true);
        Resource::whole(cx, buffer, size)
    }

    /// One that may be used from the end of the current task until it is deallocated.
    pub fn allocate_on_queue(cx: &mut Lowering, name: &str, size: Value) -> Resource {
        let one = cx.b.index(1);
        let lifetime = allocate_bytes(&mut cx.b, &format!("the lifetime of {name}"), one, false);
        let resource = Resource { lifetime, ..Resource::allocate(cx, name, size) };
        resource.set_lifetime(&mut cx.b, Lifetime::Allocated);
        resource
    }

    pub fn deallocate_on_queue(self, cx: &mut Lowering, name: &str) -> Result<()> {
        self.check_live(cx, name);
        let is_allocated = self.has_lifetime(&mut cx.b, Lifetime::Allocated);
        control::when(cx, is_allocated, |cx| {
            self.set_lifetime(&mut cx.b, Lifetime::Deallocated);
            cx.b.effect(Op::Free { buffer: self.start.buffer });
            Ok(())
        })
    }

    /// Reports a use of it, under this `name`, that its lifetime does not cover.
    pub fn check_live(self, cx: &mut Lowering, name: &str) {
        if cx.dialect_state.get().is_some_and(|PermanentLifetime(shared)| *shared == Some(self.lifetime)) {
            return;
        }
        let is_dead = self.has_lifetime(&mut cx.b, Lifetime::Deallocated);
        cx.b.check(is_dead, FindingKind::UndefinedBehavior, || {
            Message::text(&format!("`{name}` is used after it was deallocated"))
        });
    }

    fn set_lifetime(self, b: &mut Builder, lifetime: Lifetime) {
        let access = Access::new(self.lifetime, b.index(0));
        let state = b.int(ir::Type::I8, lifetime as i64);
        b.store(access, &[state]);
    }

    fn has_lifetime(self, b: &mut Builder, lifetime: Lifetime) -> Value {
        let access = Access::new(self.lifetime, b.index(0));
        let state = b.load(access, ir::Type::I8, 1)[0];
        b.equals(state, lifetime as i64)
    }

    /// Lets it be written, although it lies among constants.
    pub fn unprotect(self, cx: &mut Lowering) {
        let size = bound_size(cx, self.size);
        cx.b.effect(Op::Unprotect { buffer: self.start.buffer, offset: self.start.offset, size });
    }

    /// Whether `ty` is `!stream.resource<constant>`.
    pub fn is_constant(ty: &Type) -> bool {
        ty.other().is_some_and(|other| &*other.name == "stream.resource" && &*other.text == "<constant>")
    }

    pub fn from_val(b: &Builder, val: &Val) -> Option<Resource> {
        let Val::Aggregate(parts) = val else { return None };
        let [Val::Pointer(start), Val::Scalars(scalars)] = &parts[..] else { return None };
        let &[size, lifetime] = &scalars[..] else { return None };
        (b.type_of(lifetime) == ir::Type::Buffer).then_some(Resource { start: *start, size, lifetime })
    }

    pub fn operand(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<Resource> {
        let val = cx.operands(op).get(which)?;
        Resource::from_val(&cx.b, &val).ok_or_else(|| cx.operands(op).mistyped(which, "a resource"))
    }

    /// The part of the operand `which` that the operands `offset` and `length` name.
    pub fn range(cx: &mut Lowering, op: &Operation, which: &str, offset: &str, length: &str) -> Result<Resource> {
        let offset = cx.operands(op).index(offset)?;
        let length = cx.operands(op).index(length)?;
        Resource::used_part(cx, op, which, offset, length)
    }

    /// A [`Resource::part`] of an operand, which must be live.
    pub fn used_part(
        cx: &mut Lowering,
        op: &Operation,
        which: impl OperandRef,
        offset: Value,
        length: Value,
    ) -> Result<Resource> {
        let id = which.resolve(op)?;
        let whole = Resource::operand(cx, op, id)?;
        let name = cx.values.name(id);
        whole.check_live(cx, name);
        Ok(whole.part(&mut cx.b, name, offset, length))
    }

    /// `length` bytes from `offset` on. It is a finding if they do not lie inside the resource, which has this `name`.
    pub fn part(self, b: &mut Builder, name: &str, offset: Value, length: Value) -> Resource {
        let starts_outside = b.compare(Compare::LtU, self.size, offset);
        let room = b.sub(self.size, offset);
        let ends_outside = b.compare(Compare::LtU, room, length);
        let is_outside = b.or(starts_outside, ends_outside);
        b.check(is_outside, FindingKind::OutOfBounds, || {
            let text = format!("%d bytes at offset %d do not lie inside `{}`, which has %d", Message::escape(name));
            Message::new(text, &[length, offset, self.size])
        });
        // What lies outside is cut off, so that the fault is reported once.
        let zero = b.index(0);
        let clamped = b.select(ends_outside, room, length);
        let size = b.select(starts_outside, zero, clamped);
        Resource { start: self.start.advanced(b, offset), size, ..self }
    }

    /// Overwrites it with the start of `source`.
    pub fn copy_from(self, cx: &mut Lowering, source: Resource) -> Result<()> {
        let size = cx.b.binary(Binary::MinU, self.size, source.size);
        parallel::for_each(cx, &[size], |cx, index| {
            let from = source.start.advanced(&mut cx.b, index[0]);
            let to = self.start.advanced(&mut cx.b, index[0]);
            let byte = cx.b.load(from.access(None), ir::Type::I8, 1);
            cx.b.store(to.access(None), &byte);
            Ok(())
        })
    }

    /// Its bytes in a new [`Resource::temporary`].
    pub fn copy(self, cx: &mut Lowering) -> Result<Resource> {
        let copy = Resource::temporary(cx, self.size);
        copy.copy_from(cx, self)?;
        Ok(copy)
    }

    /// Itself as a resource of type `ty`, if that is a constant one. Commands may write any other, so it gets a copy.
    pub fn upload(self, cx: &mut Lowering, ty: &Type) -> Result<Resource> {
        if Resource::is_constant(ty) {
            return Ok(self);
        }
        let copy = Resource::allocate(cx, "a variable", self.size);
        copy.copy_from(cx, self)?;
        Ok(copy)
    }

    /// Overwrites it with copies of the scalars `pattern`.
    pub fn fill(self, cx: &mut Lowering, pattern: &[Value]) -> Result<()> {
        let Some(&first) = pattern.first() else { return Err(Error::invalid("a fill needs a pattern")) };
        let width = i64::from(cx.b.type_of(first).bytes()) * pattern.len() as i64;
        let rest = cx.b.with_constant(Binary::RemU, self.size, width);
        let has_partial_pattern = cx.b.is_nonzero(rest);
        cx.b.check(has_partial_pattern, FindingKind::UndefinedBehavior, || {
            let text = format!("a fill of %d bytes does not hold a whole number of patterns of {width}");
            Message::new(text, &[self.size])
        });
        let count = cx.b.with_constant(Binary::DivU, self.size, width);
        parallel::for_each(cx, &[count], |cx, index| {
            let offset = cx.b.with_constant(Binary::Mul, index[0], width);
            let address = self.start.advanced(&mut cx.b, offset);
            cx.b.store(address.access(None), pattern);
            Ok(())
        })
    }
}

impl From<Resource> for Val {
    fn from(resource: Resource) -> Val {
        Val::Aggregate([resource.start.into(), vec![resource.size, resource.lifetime].into()].into())
    }
}

/// Whether the program has SPIR-V kernels.
#[derive(Default)]
struct BindsWords(Option<bool>);

fn binds_words(cx: &mut Lowering) -> bool {
    let BindsWords(known) = cx.dialect_state.get_or_default();
    *known.get_or_insert_with(|| cx.symbols.all.iter().any(|symbol| &*symbol.op.name == "spirv.func"))
}

/// The bytes that a kernel may touch of a range of this `size`. IREE's Vulkan runtime rounds buffers up to
/// whole words, since a device that lacks narrow storage reaches a byte through its word.
pub fn bound_size(cx: &mut Lowering, size: Value) -> Value {
    if binds_words(cx) { indexing::align_up(&mut cx.b, size, WORD_BYTES as i64) } else { size }
}

fn allocate_bytes(b: &mut Builder, name: &str, bytes: Value, temporary: bool) -> Value {
    b.alloc(Alloc { space: Space::Global, bytes, name: name.into(), element: ir::Type::I8, temporary })
}
