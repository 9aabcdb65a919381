//! A workgroup's numbered barriers.

use crate::dialects::hardware::{check_target, no_effect, set_integer_result, workgroup};
use crate::dialects::prelude::*;
use ir::{BarrierAction, Chips, Fenced, FindingKind, Message, NamedBarrier, Op, Type};

pub const FORMAT: &str =
    "{ id = $id }? { number_of_threads = $threads }? clauses { $reductionOp $predicate -> type(result) }?";
pub const ARRIVAL: &str = "{ id = $id }? number_of_threads = $threads clauses";
pub const REDUCTION: &str = "$reductionOp $predicate { id = $id }? -> type(result) clauses";

const BARRIERS: i64 = 16;
const WARP: i64 = 32;

/// A barrier's operands. One that is left out stands for barrier 0, or for the whole workgroup.
#[derive(Clone, Copy, Default)]
pub struct Barrier {
    pub id: Option<Value>,
    pub threads: Option<Value>,
}

impl Barrier {
    /// The op's operands `id` and, if it `has_count`, `threads`.
    fn of(cx: &mut Lowering, op: &Operation, has_count: bool) -> Result<Barrier> {
        check_target(cx, op, Chips::NVIDIA);
        let operand = |name| op.optional(name).map(|id| cx.operands(op).typed(id, Type::I32)).transpose();
        Ok(Barrier { id: operand("id")?, threads: if has_count { operand("threads")? } else { None } })
    }

    pub fn arrive(self, cx: &mut Lowering, action: BarrierAction) {
        let barrier = self.checked_op(cx, action);
        cx.b.effect(barrier);
    }

    fn checked_op(self, cx: &mut Lowering, action: BarrierAction) -> Op {
        let Barrier { id, threads } = self;
        let all_threads = cx.execution.workgroup_threads().ok().map(u64::from);
        let b = &mut cx.b;
        let id = id.unwrap_or_else(|| b.int(Type::I32, 0));
        let count = b.int(Type::I32, BARRIERS);
        let is_missing = b.compare(Compare::LeU, count, id);
        b.check(is_missing, FindingKind::UndefinedBehavior, || {
            Message::new("there is no barrier %u, as there are 16", &[id])
        });
        if let Some(threads) = threads {
            let rest = b.with_constant(Binary::And, threads, WARP - 1);
            let is_partial = b.is_nonzero(rest);
            b.check(is_partial, FindingKind::UndefinedBehavior, || {
                Message::new("a barrier's thread count, %d, is not a multiple of the warp's size", &[threads])
            });
        }
        let threads = threads.filter(|&threads| all_threads.is_none() || b.as_constant(threads) != all_threads);
        let is_plain = b.as_constant(id) == Some(0) && threads.is_none() && action == BarrierAction::ArriveAndWait;
        if is_plain {
            Op::Barrier { fenced: Fenced::ALL, counts_arrivals: true }
        } else {
            Op::NamedBarrier(NamedBarrier { id, threads, action, fenced: Fenced::ALL })
        }
    }

    /// PTX's `bar.red`. The predicate holds if it is not zero.
    pub fn reduce(self, cx: &mut Lowering, op: &Operation, kind: &str, predicate: Value) -> Result<Value> {
        let combine = match kind {
            "popc" => Binary::Add,
            "and" => Binary::And,
            "or" => Binary::Or,
            _ => return Err(op.unsupported(format!("with the reduction `{kind}`"))),
        };
        let barrier = self.checked_op(cx, BarrierAction::ArriveAndWait);
        if let Op::NamedBarrier(NamedBarrier { threads: Some(_), .. }) = barrier {
            return Err(op.unsupported("with a reduction over a part of the workgroup"));
        }
        let holds = cx.b.is_nonzero(predicate);
        let vote = cx.b.bits(holds, 0, Type::I32);
        let partial = cx.b.reduce(combine, vote, cx.execution.subgroup_size, 1);
        workgroup::reduce(cx, op, partial, &barrier, |cx, x, y| Ok(cx.b.binary(combine, x, y)))
    }
}

/// Lowers `nvvm.barrier`.
pub fn sync(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let barrier = Barrier::of(cx, op, true)?;
    if op.attr("reductionOp").is_some() {
        return reduce_at(cx, op, barrier);
    }
    barrier.arrive(cx, BarrierAction::ArriveAndWait);
    cx.set_results(op, &[])
}

pub fn sync_all(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Barrier::default().arrive(cx, BarrierAction::ArriveAndWait);
    no_effect(cx, op, Chips::NVIDIA)
}

pub fn arrive(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Barrier::of(cx, op, true)?.arrive(cx, BarrierAction::Arrive);
    cx.set_results(op, &[])
}

pub fn reduction(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let barrier = Barrier::of(cx, op, false)?;
    reduce_at(cx, op, barrier)
}

fn reduce_at(cx: &mut Lowering, op: &Operation, barrier: Barrier) -> Result<()> {
    let total = barrier.reduce(cx, op, op.keyword("reductionOp")?, cx.operands(op).scalar("predicate")?)?;
    set_integer_result(cx, op, total)
}
