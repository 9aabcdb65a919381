//! Builds the atomics that WGSL lacks out of compare-and-exchange, and their ordering out of fences.

use crate::analysis::count_uses;
use rustc_hash::FxHashSet;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{
    Access, Atomic, Binary, Builder, Compare, Fenced, Function, Inst, Op, Ordering, Result, Scope, Type, Update, Value,
};

/// The atomics on the buffers of `native_sums` are left to the adapter.
pub fn run(function: &Function, native_sums: FxHashSet<Value>) -> Result<Function> {
    let uses = count_uses(function);
    let mut pass = AtomicExpander {
        copier: Copier::new(function),
        native_sums,
        buffers_of_64_bits: FxHashSet::default(),
        uses_atomic_results: false,
        has_global_fence: false,
    };
    function.body.walk(&mut |inst| match &inst.op {
        Op::Atomic(atomic) => {
            pass.uses_atomic_results |= uses[inst.results[0]] > 0;
            if function.type_of(atomic.value).bits() == 64 {
                pass.buffers_of_64_bits.insert(atomic.access.buffer);
            }
        }
        Op::Fence { fenced, .. } => pass.has_global_fence |= fenced.global,
        _ => {}
    });
    pass.inline(&function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct AtomicExpander<'a> {
    copier: Copier<'a>,
    native_sums: FxHashSet<Value>,
    /// The buffers that have a 64-bit atomic. All of their atomics must then work on 64-bit cells.
    buffers_of_64_bits: FxHashSet<Value>,
    /// If no atomic's result is used, threads synchronise only at barriers, and fences elsewhere can be dropped.
    uses_atomic_results: bool,
    /// If so, every barrier orders global memory too, in place of the fences that were dropped.
    has_global_fence: bool,
}

impl AtomicExpander<'_> {
    fn fence(&mut self, scope: Scope, fenced: Fenced) {
        if self.uses_atomic_results && scope != Scope::Thread {
            self.copier.to.effect(Op::Fence { ordering: Ordering::AcquireRelease, scope, fenced });
        }
    }
}

impl<'a> Rewrite<'a> for AtomicExpander<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        let mut op = match inst.op {
            Op::Atomic(_) | Op::Fence { .. } | Op::Barrier { .. } => inst.op.clone(),
            _ => return self.copy(inst),
        };
        let has_64_bit_cells = op.access().is_some_and(|access| self.buffers_of_64_bits.contains(&access.buffer));
        let is_native_sum = op.access().is_some_and(|access| self.native_sums.contains(&access.buffer));
        op.map_operands(|value| self.copier.value(value));
        match op {
            Op::Atomic(atomic) => {
                if atomic.ordering.releases() {
                    self.fence(atomic.scope, Fenced::ALL);
                }
                let relaxed = atomic.relaxed();
                let cell = if has_64_bit_cells { Type::I64 } else { Type::I32 };
                let to = &mut self.copier.to;
                let old = if is_native_sum { to.atomic(relaxed) } else { expand(to, relaxed, cell) };
                self.copier.bind(&inst.results, &[old]);
                if atomic.ordering.acquires() {
                    self.fence(atomic.scope, Fenced::ALL);
                }
            }
            Op::Fence { scope, fenced, .. } => self.fence(scope, fenced),
            Op::Barrier { fenced, counts_arrivals } => {
                let fenced = Fenced { workgroup: true, global: fenced.global || self.has_global_fence };
                self.copier.to.effect(Op::Barrier { fenced, counts_arrivals });
            }
            _ => {}
        }
        Ok(())
    }
}

/// Does `atomic` with WGSL's atomics on the `cell` of memory that its value lies in, and gives the old value.
fn expand(to: &mut Builder, atomic: Atomic, cell: Type) -> Value {
    let ty = to.type_of(atomic.value);
    let value = to.bits(atomic.value, 0, cell);
    if let Some(update) = native_update(to, atomic.update, cell)
        && ty.bits() == cell.bits()
    {
        let old = to.atomic(Atomic { update, value, ..atomic });
        return to.bits(old, 0, ty);
    }

    let spare_bytes = i64::from(cell.bytes() - ty.bytes());
    let byte_in_cell =
        if spare_bytes == 0 { to.index(0) } else { to.with_constant(Binary::And, atomic.access.offset, spare_bytes) };
    let access = Access { offset: to.sub(atomic.access.offset, byte_in_cell), ..atomic.access };
    let shift = to.with_constant(Binary::Mul, byte_in_cell, 8);
    let shift = to.bits(shift, 0, cell);
    let extract = |to: &mut Builder, whole_cell| {
        let shifted = to.binary(Binary::ShrU, whole_cell, shift);
        to.bits(shifted, 0, ty)
    };
    let first = to.atomic(Atomic { access, update: Update::Load, value, ..atomic });
    if atomic.update == Update::Load {
        return extract(to, first);
    }

    // A compare-and-exchange loop, which flips the bits that the update changes and leaves the rest of the cell.
    to.begin_block();
    let expected = to.param(cell);
    let old = extract(to, expected);
    let new = updated(to, &atomic, old);
    let old_bits = to.bits(old, 0, cell);
    let new_bits = to.bits(new, 0, cell);
    let change = to.binary(Binary::Xor, old_bits, new_bits);
    let change = to.binary(Binary::Shl, change, shift);
    let value = to.binary(Binary::Xor, expected, change);
    let found = to.atomic(Atomic { access, update: Update::CompareExchange { expected }, value, ..atomic });
    let failed = to.compare(Compare::Ne, found, expected);
    to.begin_block();
    let body = to.end_block(&[found]);
    let head = to.end_block(&[old]);
    to.repeat(&[first], head, failed, body)[0]
}

/// `update` on a whole `cell`, if WGSL has such an atomic.
fn native_update(to: &mut Builder, update: Update, cell: Type) -> Option<Update> {
    use Binary::*;
    match update {
        Update::Load | Update::Store | Update::Exchange => Some(update),
        Update::Combine(Add | Sub | And | Or | Xor | MinU | MaxU) => Some(update),
        Update::Combine(_) => None,
        Update::CompareExchange { expected } => Some(Update::CompareExchange { expected: to.bits(expected, 0, cell) }),
    }
}

/// What `atomic` leaves in memory that held `old`.
fn updated(to: &mut Builder, atomic: &Atomic, old: Value) -> Value {
    match atomic.update {
        Update::Load => old,
        Update::Store | Update::Exchange => atomic.value,
        Update::Combine(op) => to.binary(op, old, atomic.value),
        Update::CompareExchange { expected } => {
            let raw = Type::Int(to.type_of(old).bits() as u8);
            let found = to.bits(old, 0, raw);
            let expected = to.bits(expected, 0, raw);
            let matches = to.compare(Compare::Eq, found, expected);
            to.select(matches, atomic.value, old)
        }
    }
}
