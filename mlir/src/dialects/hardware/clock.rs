//! The counters of cycles and of time.

use crate::dialects::prelude::*;
use ir::{Alloc, Space, Span, Type};

/// How far a thread's clock moves each time that the thread reads it.
const TICKS_PER_READ: i64 = 1024;

/// An `i64` that is the same in every run. It grows, so that a loop which waits for a time ends.
pub fn read(cx: &mut Lowering) -> Result<Value> {
    let b = &mut cx.b;
    let start = |b: &mut Builder, buffer| Pointer::new(buffer, b.index(0), MemorySpace::Global).access(None);
    let bytes = b.index(8);
    let alloc = Alloc { space: Space::Private, bytes, name: "the clock".into(), element: Type::I64, temporary: true };
    let buffer = cx.execution.initialized_launch_buffer(b, Span::default(), alloc, |b, buffer| {
        let access = start(b, buffer);
        let zero = b.index(0);
        b.store(access, &[zero]);
    })?;
    let access = start(b, buffer);
    let before = b.load(access, Type::I64, 1)[0];
    let now = b.with_constant(Binary::Add, before, TICKS_PER_READ);
    b.store(access, &[now]);
    Ok(now)
}

/// Lowers an intrinsic whose result is a clock.
pub fn intrinsic(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let now = read(cx)?;
    super::set_integer_result(cx, op, now)
}
