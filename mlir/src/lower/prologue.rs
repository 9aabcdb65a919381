//! What the host does before anything else: it takes its parameters, and makes globals and constant data.

use super::Lowering;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use warpcheck_ir::{self as ir, Builder, Op, Result, Span, Value};

#[derive(Default)]
pub struct Prologue {
    pub insts: Vec<ir::Inst>,
    /// The buffers of the parameters that are [`ir::Parameter::padded_to_words`].
    pub padded_to_words: FxHashSet<Value>,
    /// The buffer of each global, by where it is declared.
    globals: FxHashMap<Span, Value>,
}

impl Prologue {
    /// Adds what `build` builds to the prologue. It may use only constants.
    pub fn build<T>(&mut self, b: &mut Builder, build: impl FnOnce(&mut Builder) -> T) -> T {
        b.begin_block();
        let built = build(b);
        self.insts.extend(b.end_block(&[]).insts);
        built
    }

    /// A value that the caller goes on to list among the program's parameters.
    pub fn parameter(&mut self, b: &mut Builder, ty: ir::Type) -> Value {
        self.build(b, |b| b.param(ty))
    }

    /// A global buffer that holds `bytes` from the start.
    pub fn data(&mut self, b: &mut Builder, name: &str, bytes: impl Into<Arc<[u8]>>) -> Value {
        self.build(b, |b| b.push(Op::Data { name: name.into(), bytes: bytes.into() }, [ir::Type::Buffer])[0])
    }

    /// Makes it undefined behaviour to write `buffer`, which the prologue has made. Reports point at `declaration`.
    pub fn protect(&mut self, buffer: Value, declaration: Span) {
        self.insts.push(ir::Inst { op: Op::Protect { buffer }, results: ir::Values::new(), span: declaration });
    }

    /// The initial bytes of a buffer that [`Prologue::data`] made.
    pub fn bytes_of(&self, buffer: Value) -> Option<&[u8]> {
        self.insts.iter().find_map(|inst| match &inst.op {
            Op::Data { bytes, .. } if inst.results[0] == buffer => Some(&bytes[..]),
            _ => None,
        })
    }
}

/// The buffer of the global that is declared at `key`. On the first call for it, `make` adds it to the prologue.
pub fn global_buffer<'m>(
    cx: &mut Lowering<'m>,
    key: Span,
    make: impl FnOnce(&mut Lowering<'m>) -> Result<Value>,
) -> Result<Value> {
    if let Some(&buffer) = cx.prologue.globals.get(&key) {
        return Ok(buffer);
    }
    let buffer = make(cx)?;
    cx.prologue.globals.insert(key, buffer);
    Ok(buffer)
}

/// Adds what `lower` builds to the prologue. It may use only constants and what the prologue has made.
pub fn lower<'m, T>(cx: &mut Lowering<'m>, lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>) -> Result<T> {
    let depth = cx.b.depth();
    cx.b.begin_isolated_block();
    let lowered = lower(cx);
    cx.b.abandon_blocks(depth + 1);
    cx.prologue.insts.extend(cx.b.end_isolated_block().insts);
    lowered
}
