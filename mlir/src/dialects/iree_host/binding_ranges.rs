//! Holds a kernel to the range and the access that its dispatch states for each binding.
//!
//! The bindings of a dispatch often lie in one buffer. So each gets its own SSA value for that buffer, by which the
//! accesses of the lowered kernel are told apart, and each of them is guarded.

use super::Resource;
use super::dispatch::{Binding, Dispatch, Export};
use super::resource::bound_size;
use crate::dialects::prelude::*;
use warpcheck_ir::{Access, Block, Cause, Expr, FindingKind, Inst, Message, Op, Update};

pub struct Range {
    pub bytes: Resource,
    pub read_only: bool,
}

/// A range as the kernel sees it.
struct Bound {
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
    let bounds: Vec<Bound> = ranges.iter().enumerate().map(|(ordinal, range)| Bound::new(cx, ordinal, range)).collect();
    dispatch.bindings =
        bounds.iter().map(|bound| Binding { start: bound.start, read_only: bound.read_only, tensor: None }).collect();
    cx.b.begin_block();
    dispatch.lower(cx, export)?;
    let mut code = cx.b.end_block(&[]);
    let span = cx.b.span;
    insert_checks(&mut cx.b, &mut code, &bounds);
    cx.b.span = span;
    cx.b.append(code);
    Ok(())
}

fn insert_checks(b: &mut Builder, block: &mut Block, bounds: &[Bound]) {
    for mut inst in std::mem::take(&mut block.insts) {
        for inner in inst.op.blocks_mut() {
            insert_checks(b, inner, bounds);
        }
        let access = inst.op.access().copied();
        let bound = access.and_then(|access| bounds.iter().find(|bound| bound.start.buffer == access.buffer));
        let (Some(access), Some(bound)) = (access, bound) else {
            block.insts.push(inst);
            continue;
        };
        b.span = inst.span;
        b.begin_block();
        let last = match inst.op {
            Op::Load(_) => bound.guard_load(b, inst, access),
            _ => bound.guard_write(b, inst, access),
        };
        block.insts.extend(b.end_block(&[]).insts);
        block.insts.extend(last);
    }
}

impl Bound {
    fn new(cx: &mut Lowering, ordinal: usize, range: &Range) -> Bound {
        let start = range.bytes.start;
        let size = bound_size(cx, range.bytes.size);
        let b = &mut cx.b;
        let whole_size = b.size_of(start.buffer);
        let is_partial = b.compare(Compare::Ne, size, whole_size);
        // `push` does not fold, so this is a new value until the launch is specialised.
        let always = b.bool(true);
        let buffer = b.push(Op::Pure(Expr::Select(always, start.buffer, start.buffer)), [ir::Type::Buffer])[0];
        Bound { ordinal, start: Pointer { buffer, ..start }, size, is_partial, read_only: range.read_only }
    }

    /// A stray load is harmless until its value is used, so its results are tainted. Returns what now defines them.
    fn guard_load(&self, b: &mut Builder, load: Inst, access: Access) -> Vec<Inst> {
        let when = self.strays(b, access, size_of_all(b, &load.results));
        let types: Vec<_> = load.results.iter().map(|&result| b.type_of(result)).collect();
        let loaded = b.push(load.op, types);
        let taint = |(value, &result)| {
            let op = Op::Pure(Expr::Taint { value, when, cause: Cause::OutsideBinding });
            Inst { op, results: Values::from_elem(result, 1), span: load.span }
        };
        loaded.into_iter().zip(&load.results).map(taint).collect()
    }

    /// Builds the checks of a store or an atomic, and returns it to follow them.
    fn guard_write(&self, b: &mut Builder, inst: Inst, access: Access) -> Vec<Inst> {
        let bytes = match &inst.op {
            Op::Store { values, .. } => size_of_all(b, values),
            _ => size_of_all(b, &inst.results),
        };
        let ordinal = self.ordinal;
        let only_reads = matches!(&inst.op, Op::Atomic(atomic) if atomic.update == Update::Load);
        if self.read_only && !only_reads {
            let happens = Touched::by(b, access, bytes).happens;
            b.check(happens, FindingKind::UndefinedBehavior, || {
                Message::text(&format!("this writes binding {ordinal}, which the dispatch passes as read-only"))
            });
        }
        let strays = self.strays(b, access, bytes);
        let offset = b.sub(access.offset, self.start.offset);
        b.check(strays, FindingKind::OutOfBounds, || {
            let text =
                format!("this touches {bytes} bytes at offset %d of binding {ordinal}, to which the dispatch gives %d");
            Message::new(text, &[offset, self.size])
        });
        vec![inst]
    }

    /// Whether an access of this many `bytes` leaves the range. Nothing is computed for a range that is not partial.
    fn strays(&self, b: &mut Builder, access: Access, bytes: i64) -> Value {
        b.begin_block();
        let touched = Touched::by(b, access, bytes);
        let end = b.add(self.start.offset, self.size);
        let is_before = b.compare(Compare::LtS, touched.start, self.start.offset);
        let is_after = b.compare(Compare::LtS, end, touched.end);
        let is_outside = b.or(is_before, is_after);
        let strays = b.and(touched.happens, is_outside);
        let partial = b.end_block(&[strays]);
        let whole = Block { results: vec![b.bool(false)], ..Block::default() };
        b.branch(self.is_partial, partial, whole)[0]
    }
}

fn size_of_all(b: &Builder, values: &[Value]) -> i64 {
    values.iter().map(|&value| i64::from(b.type_of(value).bytes())).sum()
}

/// The offsets that an access touches, where it `happens` at all.
struct Touched {
    start: Value,
    end: Value,
    happens: Value,
}

impl Touched {
    fn by(b: &mut Builder, access: Access, bytes: i64) -> Touched {
        let start = access.offset;
        let end = b.with_constant(Binary::Add, start, bytes);
        let happens = access.mask.unwrap_or(b.bool(true));
        let Some([window_start, window_end]) = access.window else { return Touched { start, end, happens } };
        let start = b.binary(Binary::MaxS, start, window_start);
        let end = b.binary(Binary::MinS, end, window_end);
        let is_in_window = b.compare(Compare::LtS, start, end);
        Touched { start, end, happens: b.and(happens, is_in_window) }
    }
}
