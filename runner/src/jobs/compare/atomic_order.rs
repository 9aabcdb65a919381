//! Finds out whether an output depends on the order in which threads reach their atomics.

use crate::array::Array;
use crate::diagnostic::{Error, Result};
use crate::engine::without_checks;
use crate::kernel::Kernel;
use crate::numerics::{Agreement, Comparator, NoisyOutput};
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Access, Atomic, Binary, Expr, Id, Inst, Op, Update};

/// For each order, the position of the bits of a thread's hashed id that give its turn.
const ORDERS: [u32; 3] = [0, 9, 19];
/// Into how many turns one atomic is split.
const TURNS: i64 = 4;

/// Fails if `got`, which differs from the reference's output, may be what another order of the atomics gives.
/// The first of `noisy` is the reference's.
pub(super) fn require_order_independence(comparator: &Comparator, got: &Array, noisy: &[NoisyOutput]) -> Result<()> {
    let NoisyOutput { sampler, key, plain: want } = noisy[0];
    let reference = sampler.kernel;
    let differs = |got: &Array, want: &Array, noisy| {
        comparator.compare(got, want, noisy).map(|agreement| matches!(agreement, Agreement::Differs(_)))
    };
    let options = without_checks(&comparator.options);
    let mut is_permuted = false;
    let mut is_changed = false;
    for kernel in reordered(reference) {
        let execution = kernel?.simulate(sampler.arguments()?, &options)?;
        let Some(output) = execution.output(key).filter(|_| !execution.stopped()) else { continue };
        if output.array.len() != want.len() {
            is_changed = true;
        } else if differs(&output.array, want, &noisy[..1])? {
            is_permuted = true;
            is_changed |= differs(&sorted(&output.array)?, &sorted(want)?, &noisy[..1])?;
        }
    }
    // Where the order only permutes the values, other values are wrong in any order.
    if is_changed || (is_permuted && !differs(&sorted(got)?, &sorted(want)?, noisy)?) {
        let message = "its values depend on the order of the atomics, so a difference in them proves nothing";
        let error =
            Error::unsupported(message).hint("check it with `warpcheck run`, or compare a kernel that sorts it");
        return Err(reference.error_about(reference.parameter(key)?, error));
    }
    Ok(())
}

/// Copies of `kernel` whose atomics happen in other orders that a GPU could choose. None if it has no atomics.
fn reordered(kernel: &Kernel) -> impl Iterator<Item = Result<Kernel>> {
    let host = &kernel.program.host;
    let orders = if host.body.any(&is_atomic_write) { &ORDERS[..] } else { &[] };
    orders.iter().map(|&shift| kernel.rewritten(Reorder { copier: Copier::new(host), shift, is_in_launch: false }))
}

fn is_atomic_write(op: &Op) -> bool {
    matches!(op, Op::Atomic(atomic) if atomic.update != Update::Load)
}

/// The same values in ascending order. An element that was never written counts as zero.
fn sorted(array: &Array) -> Result<Array> {
    let mut indices: Vec<usize> = (0..array.len()).collect();
    indices.sort_by(|&a, &b| array.value(a).total_cmp(&array.value(b)).then(array.bits(a).cmp(&array.bits(b))));
    array.with_elements(|position| array.bits(indices[position]))
}

/// Mirrors the grid, and lets a workgroup's threads take turns at each atomic.
struct Reorder<'a> {
    copier: Copier<'a>,
    shift: u32,
    is_in_launch: bool,
}

impl<'a> Rewrite<'a> for Reorder<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<(), warpcheck_ir::Error> {
        match &inst.op {
            Op::Launch(_) => {
                self.is_in_launch = true;
                self.copy(inst)?;
                self.is_in_launch = false;
            }
            &Op::Pure(Expr::Id(Id::Workgroup(axis))) => {
                let b = &mut self.copier.to;
                let count = b.id(Id::GridSize(axis));
                let last = b.with_constant(Binary::Sub, count, 1);
                let id = b.id(Id::Workgroup(axis));
                let mirrored = b.sub(last, id);
                self.copier.bind(&inst.results, &[mirrored]);
            }
            op if self.is_in_launch && is_atomic_write(op) => {
                let mut op = op.clone();
                op.map_operands(|operand| self.copier.value(operand));
                let Op::Atomic(atomic) = op else { unreachable!("it was just matched") };
                self.split(*atomic, inst);
            }
            _ => self.copy(inst)?,
        }
        Ok(())
    }
}

impl Reorder<'_> {
    /// Emits the atomic once for each turn, masked to the threads whose turn it is.
    fn split(&mut self, atomic: Atomic, inst: &Inst) {
        let b = &mut self.copier.to;
        let thread = b.id(Id::FlatThread);
        let hash = b.with_constant(Binary::Mul, thread, 0x9E37_79B9);
        let hash = b.with_constant(Binary::ShrU, hash, self.shift.into());
        let own_turn = b.with_constant(Binary::And, hash, TURNS - 1);
        let ty = b.type_of(atomic.value);
        let mut result = b.constant(ty, 0);
        // Thread 0 has turn 0, so it goes last.
        for turn in (0..TURNS).rev() {
            let is_turn = b.equals(own_turn, turn);
            let mask = atomic.access.mask.map_or(is_turn, |mask| b.and(mask, is_turn));
            let masked = Atomic { access: Access { mask: Some(mask), ..atomic.access }, ..atomic };
            let old = b.push(Op::Atomic(Box::new(masked)), [ty])[0];
            result = b.select(is_turn, old, result);
        }
        self.copier.bind(&inst.results, &[result]);
    }
}
