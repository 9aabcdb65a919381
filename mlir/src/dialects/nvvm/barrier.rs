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
    pub id: Option<ValueId>,
    pub threads: Option<ValueId>,
}

impl Barrier {
    /// The operands of a call that has the id and then the thread count, as far as `operands` go.
    pub fn positional(operands: &[ValueId]) -> Barrier {
        Barrier { id: operands.first().copied(), threads: operands.get(1).copied() }
    }

    pub fn lower(self, cx: &mut Lowering, op: &Operation, action: BarrierAction) -> Result<()> {
        let barrier = self.checked_op(cx, op, action)?;
        cx.b.effect(barrier);
        no_effect(cx, op, Chips::NVIDIA)
    }

    fn checked_op(self, cx: &mut Lowering, op: &Operation, action: BarrierAction) -> Result<Op> {
        let operand = |id: Option<ValueId>| id.map(|id| cx.operands(op).typed(id, Type::I32)).transpose();
        let id = operand(self.id)?;
        let threads = operand(self.threads)?;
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
        Ok(if is_plain {
            Op::Barrier { fenced: Fenced::ALL, counts_arrivals: true }
        } else {
            Op::NamedBarrier(NamedBarrier { id, threads, action, fenced: Fenced::ALL })
        })
    }

    /// PTX's `bar.red`. The predicate is the op's last operand, and holds if it is not zero.
    pub fn reduce(self, cx: &mut Lowering, op: &Operation, kind: &str) -> Result<()> {
        check_target(cx, op, Chips::NVIDIA);
        let combine = match kind {
            "popc" => Binary::Add,
            "and" => Binary::And,
            "or" => Binary::Or,
            _ => return Err(op.unsupported(format!("with the reduction `{kind}`"))),
        };
        let barrier = self.checked_op(cx, op, BarrierAction::ArriveAndWait)?;
        if let Op::NamedBarrier(NamedBarrier { threads: Some(_), .. }) = barrier {
            return Err(op.unsupported("with a reduction over a part of the workgroup"));
        }
        let predicate = cx.operands(op).scalar(op.operands.len().saturating_sub(1))?;
        let holds = cx.b.is_nonzero(predicate);
        let vote = cx.b.bits(holds, 0, Type::I32);
        let partial = cx.b.reduce(combine, vote, cx.execution.subgroup_size, 1);
        let total = workgroup::reduce(cx, op, partial, &barrier, |cx, x, y| Ok(cx.b.binary(combine, x, y)))?;
        set_integer_result(cx, op, total)
    }
}

/// Lowers `nvvm.barrier`.
pub fn sync(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let barrier = Barrier { id: op.optional("id"), threads: op.optional("threads") };
    match op.optional_attr("reductionOp", Attr::keyword)? {
        Some(kind) => barrier.reduce(cx, op, kind),
        None => barrier.lower(cx, op, BarrierAction::ArriveAndWait),
    }
}

pub fn arrive(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Barrier { id: op.optional("id"), threads: op.optional("threads") }.lower(cx, op, BarrierAction::Arrive)
}

pub fn reduction(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Barrier { id: op.optional("id"), threads: None }.reduce(cx, op, op.keyword("reductionOp")?)
}

/// Lowers an op or a call that waits at the barrier that its operands name.
pub fn sync_positional(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Barrier::positional(&op.operands).lower(cx, op, BarrierAction::ArriveAndWait)
}
