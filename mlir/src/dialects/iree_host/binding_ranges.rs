//! Holds a kernel to the range and the access that its dispatch states for each binding.
//!
//! The bindings of a dispatch often lie in one buffer. So each gets its own SSA value for that buffer, by which the
//! accesses of the lowered kernel are told apart, and each of them is guarded.

use super::Resource;
use super::dispatch::{Binding, Dispatch, Export};
use super::resource::bound_size;
use crate::dialects::prelude::*;
use crate::lower::guards::{self, Touched};
use warpcheck_ir::{Block, Cause, Expr, FindingKind, Inst, Message, Op};

pub struct Range {
    pub bytes: Resource,
    pub read_only: bool,
}

/// A range as the kernel sees it.
struct GuardedRange {
    ordinal: usize,
    start: Pointer,
    size: Value,
    /// Whether it leaves out some of its buffer. The simulator checks accesses against a whole buffer by itself.
    is_partial: Value,
    read_only: bool,
}

/// Lowers `dispatch` with `ranges` for its bindings.
pub fn dispatch<'m>(
    cx: &mut Lowering<'m>,
    export: &Export<'m>,
    mut dispatch: Dispatch,
    ranges: &[Range],
) -> Result<()> {
    let guarded: Vec<GuardedRange> =
        ranges.iter().enumerate().map(|(ordinal, range)| GuardedRange::new(cx, ordinal, range)).collect();
    dispatch.bindings =
        guarded.iter().map(|range| Binding { start: range.start, read_only: range.read_only, tensor: None }).collect();
    cx.b.begin_block();
    dispatch.lower(cx, export)?;
    let mut code = cx.b.end_block(&[]);
    guards::insert(&mut cx.b, &mut code, &mut |b, inst, touched| {
        let range = guarded.iter().find(|range| range.start.buffer == touched.access.buffer);
        match range {
            None => vec![inst],
            Some(range) if matches!(inst.op, Op::Load(_)) => range.guard_load(b, inst, touched),
            Some(range) => range.guard_write(b, inst, touched),
        }
    });
    cx.b.append(code);
    Ok(())
}

impl GuardedRange {
    fn new(cx: &mut Lowering, ordinal: usize, range: &Range) -> GuardedRange {
        let start = range.bytes.start;
        let size = bound_size(cx, range.bytes.size);
        let b = &mut cx.b;
        let whole_size = b.size_of(start.buffer);
        let is_partial = b.compare(Compare::Ne, size, whole_size);
        let buffer = guards::distinct_buffer(b, start.buffer);
        GuardedRange { ordinal, start: Pointer { buffer, ..start }, size, is_partial, read_only: range.read_only }
    }

    /// A load outside the range is harmless until its value is used, so its results are tainted. Returns what now defines them.
    fn guard_load(&self, b: &mut Builder, load: Inst, touched: Touched) -> Vec<Inst> {
        let when = self.is_left_by(b, touched);
        let types: Vec<_> = load.results.iter().map(|&result| b.type_of(result)).collect();
        let loaded = b.push(load.op, types);
        let taint = |(value, &result)| {
            let op = Op::Pure(Expr::Taint { value, when, cause: Cause::OutsideBinding });
            Inst { op, results: Values::from_elem(result, 1), span: load.span }
        };
        loaded.into_iter().zip(&load.results).map(taint).collect()
    }

    /// Builds the checks of a store or an atomic, and returns it to follow them.
    fn guard_write(&self, b: &mut Builder, inst: Inst, touched: Touched) -> Vec<Inst> {
        let Touched { access, bytes, writes } = touched;
        let ordinal = self.ordinal;
        if self.read_only && writes {
            let happens = touched.offsets(b).happens;
            b.check(happens, FindingKind::UndefinedBehavior, || {
                Message::text(&format!("this writes binding {ordinal}, which the dispatch passes as read-only"))
            });
        }
        let is_out_of_range = self.is_left_by(b, touched);
        let offset = b.sub(access.offset, self.start.offset);
        b.check(is_out_of_range, FindingKind::OutOfBounds, || {
            let text =
                format!("this touches {bytes} bytes at offset %d of binding {ordinal}, to which the dispatch gives %d");
            Message::new(text, &[offset, self.size])
        });
        vec![inst]
    }

    /// Whether an access leaves the range. Nothing is computed for a range that is not partial.
    fn is_left_by(&self, b: &mut Builder, touched: Touched) -> Value {
        b.begin_block();
        let touched = touched.offsets(b);
        let end = b.add(self.start.offset, self.size);
        let is_before = b.compare(Compare::LtS, touched.start, self.start.offset);
        let is_after = b.compare(Compare::LtS, end, touched.end);
        let is_outside = b.or(is_before, is_after);
        let is_out_of_range = b.and(touched.happens, is_outside);
        let partial = b.end_block(&[is_out_of_range]);
        let whole = Block { results: vec![b.bool(false)], ..Block::default() };
        b.branch(self.is_partial, partial, whole)[0]
    }
}
