//! Builds the atomics that WGSL lacks out of compare-and-exchange, and their ordering out of fences.

use crate::analysis::count_uses;
use rustc_hash::FxHashSet;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{
    Access, Atomic, Binary, Builder, Compare, Fenced, Function, Inst, Op, Ordering, Result, Scope, Type, Update, Value,
};

pub fn run(function: &Function) -> Result<Function> {
    let uses = count_uses(function);
    let mut pass = Atomics {
        copier: Copier::new(function),
        long_buffers: FxHashSet::default(),
        observes: false,
        fences_global: false,
    };
    function.body.walk(&mut |inst| match &inst.op {
        Op::Atomic(atomic) => {
            pass.observes |= uses[inst.results[0]] > 0;
            pass.long_buffers.extend((function.type_of(atomic.value).bits() == 64).then_some(atomic.access.buffer));
        }
        Op::Fence { fenced, .. } => pass.fences_global |= fenced.global,
        _ => {}
    });
    pass.inline(&function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct Atomics<'a> {
    copier: Copier<'a>,
    /// The buffers whose atomics work on 64 bits.
    long_buffers: FxHashSet<Value>,
    /// Whether any atomic's result is used. If none is, a fence can order nothing but through a barrier.
    observes: bool,
    fences_global: bool,
}

impl Atomics<'_> {
    fn fence(&mut self, scope: Scope, fenced: Fenced) {
        if self.observes && scope != Scope::Thread {
            self.copier.to.effect(Op::Fence { ordering: Ordering::AcquireRelease, scope, fenced });
        }
    }
}

impl<'a> Rewrite<'a> for Atomics<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        let mut op = match inst.op {
            Op::Atomic(_) | Op::Fence { .. } | Op::Barrier { .. } => inst.op.clone(),
            _ => return self.copy(inst),
        };
        let is_long = op.access().is_some_and(|access| self.long_buffers.contains(&access.buffer));
        op.map_operands(|value| self.copier.value(value));
        match op {
            Op::Atomic(atomic) => {
                if atomic.ordering.releases() {
                    self.fence(atomic.scope, Fenced::ALL);
                }
                let relaxed = Atomic { ordering: Ordering::Relaxed, ..*atomic };
                let old = on_cell(&mut self.copier.to, relaxed, if is_long { Type::I64 } else { Type::I32 });
                self.copier.bind(&inst.results, &[old]);
                if atomic.ordering.acquires() {
                    self.fence(atomic.scope, Fenced::ALL);
                }
            }
            Op::Fence { scope, fenced, .. } => self.fence(scope, fenced),
            Op::Barrier { fenced, counts_arrivals } => {
                let fenced = Fenced { workgroup: true, global: fenced.global || self.fences_global };
                self.copier.to.effect(Op::Barrier { fenced, counts_arrivals });
            }
            _ => {}
        }
        Ok(())
    }
}

/// Does `atomic` on the `cell` of memory that its value lies in.
fn on_cell(to: &mut Builder, atomic: Atomic, cell: Type) -> Value {
    use Binary::*;
    let ty = to.type_of(atomic.value);
    let value = to.bits(atomic.value, 0, cell);
    let native = match atomic.update {
        Update::Combine(op) => matches!(op, Add | Sub | And | Or | Xor | MinU | MaxU).then_some(atomic.update),
        Update::CompareExchange { expected } => Some(Update::CompareExchange { expected: to.bits(expected, 0, cell) }),
        update => Some(update),
    };
    if let Some(update) = native.filter(|_| ty.bits() == cell.bits()) {
        let old = to.atomic(Atomic { update, value, ..atomic });
        return to.bits(old, 0, ty);
    }

    let spare = i64::from(cell.bytes() - ty.bytes());
    let within = if spare == 0 { to.index(0) } else { to.with_constant(And, atomic.access.offset, spare) };
    let access = Access { offset: to.sub(atomic.access.offset, within), ..atomic.access };
    let shift = to.with_constant(Mul, within, 8);
    let shift = to.bits(shift, 0, cell);
    let field = |to: &mut Builder, whole| {
        let lowered = to.binary(ShrU, whole, shift);
        to.bits(lowered, 0, ty)
    };
    let first = to.atomic(Atomic { access, update: Update::Load, value, ..atomic });
    if atomic.update == Update::Load {
        return field(to, first);
    }

    to.begin_block();
    let expected = to.param(cell);
    let old = field(to, expected);
    let new = updated(to, &atomic, old);
    let [old_bits, new_bits] = [old, new].map(|value| to.bits(value, 0, cell));
    let change = to.binary(Xor, old_bits, new_bits);
    let change = to.binary(Shl, change, shift);
    let value = to.binary(Xor, expected, change);
    let found = to.atomic(Atomic { access, update: Update::CompareExchange { expected }, value, ..atomic });
    let beaten = to.compare(Compare::Ne, found, expected);
    to.begin_block();
    let body = to.end_block(&[found]);
    let head = to.end_block(&[old]);
    to.repeat(&[first], head, beaten, body)[0]
}

/// What `atomic` leaves in memory that held `old`.
fn updated(to: &mut Builder, atomic: &Atomic, old: Value) -> Value {
    match atomic.update {
        Update::Load => old,
        Update::Store | Update::Exchange => atomic.value,
        Update::Combine(op) => to.binary(op, old, atomic.value),
        Update::CompareExchange { expected } => {
            let raw = Type::Int(to.type_of(old).bits() as u8);
            let [found, expected] = [old, expected].map(|value| to.bits(value, 0, raw));
            let matches = to.compare(Compare::Eq, found, expected);
            to.select(matches, atomic.value, old)
        }
    }
}
