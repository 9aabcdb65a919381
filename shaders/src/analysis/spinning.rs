//! Finds the loops that may be waiting for another thread.

use warpcheck_ir::range::Inductions;
use warpcheck_ir::{Compare, Expr, Function, Loop, Op, Update};

/// Whether `op` polls memory with atomics, so that it may never end unless another thread runs meanwhile.
pub fn may_spin(function: &Function, op: &Loop) -> bool {
    let has_atomic = [&op.head, &op.body].iter().any(|block| block.any(&|op| matches!(op, Op::Atomic(_))));
    has_atomic && !Inductions::of(function, op).is_counted() && !is_lock_free_update(op)
}

/// Whether `op` retries a compare-and-exchange with the value that it found, for as long as that differs from the one
/// that it expected. Each retry then means that another thread has succeeded.
fn is_lock_free_update(op: &Loop) -> bool {
    let ([param], [next], []) = (&op.head.params[..], &op.body.results[..], &op.body.insts[..]) else { return false };
    let exchanges = op.head.insts.iter().any(|inst| {
        let expects_param = Update::CompareExchange { expected: *param };
        matches!(&inst.op, Op::Atomic(atomic) if atomic.update == expects_param) && inst.results[0] == *next
    });
    let retries_on_failure = op.head.insts.iter().any(|inst| {
        let Op::Pure(Expr::Compare(Compare::Ne, a, b)) = inst.op else { return false };
        inst.results[0] == op.condition && ([a, b] == [*next, *param] || [a, b] == [*param, *next])
    });
    exchanges && retries_on_failure
}
