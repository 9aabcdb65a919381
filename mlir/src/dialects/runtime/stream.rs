//! A driver's streams and events. The handle of either points to the token of the last work that it stands for.

use crate::dialects::prelude::*;
use ir::{Space, Type};

pub fn create(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = op.results.first().map_or("", |result| cx.values.name(result.id));
    let handle = MemRef::allocate(&mut cx.b, name, Space::Global, &Type::I32.into(), &[], false)?.base;
    let nothing = cx.b.int(Type::I32, 0);
    cx.b.store(handle.access(None), &[nothing]);
    cx.set_result(op, handle)
}

/// A null handle stands for the default stream, whose work is taken to end before the host goes on.
fn is_null(b: &mut Builder, handle: Pointer) -> Value {
    let address = b.address(handle.buffer, handle.offset);
    b.equals(address, 0)
}

fn token(b: &mut Builder, handle: Pointer) -> Value {
    let is_null = is_null(b, handle);
    let exists = b.not(is_null);
    b.load(handle.access(Some(exists)), Type::I32, 1)[0]
}

fn set_token(b: &mut Builder, handle: Pointer, token: Value) {
    let is_null = is_null(b, handle);
    let exists = b.not(is_null);
    b.store(handle.access(Some(exists)), &[token]);
    let nothing = b.int(Type::I32, 0);
    let awaited = b.select(is_null, token, nothing);
    tasks::wait(b, &[awaited]);
}

/// Lowers `work` as a task that follows the stream's earlier work.
pub fn enqueue<'m>(
    cx: &mut Lowering<'m>,
    stream: Pointer,
    work: impl FnOnce(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    let earlier = token(&mut cx.b, stream);
    let (token, ()) = tasks::spawn(cx, &[earlier], work)?;
    set_token(&mut cx.b, stream, token);
    Ok(())
}

/// The host waits for a stream or an event.
pub fn synchronize(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let handle = cx.operands(op).pointer(0)?;
    let token = token(&mut cx.b, handle);
    tasks::wait(&mut cx.b, &[token]);
    Ok(())
}

pub fn record_event(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let event = cx.operands(op).pointer(0)?;
    let stream = cx.operands(op).pointer(1)?;
    let token = token(&mut cx.b, stream);
    set_token(&mut cx.b, event, token);
    Ok(())
}

pub fn wait_for_event(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let stream = cx.operands(op).pointer(0)?;
    let event = cx.operands(op).pointer(1)?;
    let recorded = token(&mut cx.b, event);
    enqueue(cx, stream, |cx| {
        tasks::wait(&mut cx.b, &[recorded]);
        Ok(())
    })
}
