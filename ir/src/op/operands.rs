//! Visits the operands of any op.

use super::{Access, Expr, Op, Task, Update};
use crate::Value;

/// The body of a visitor, once for shared and once for mutable references.
macro_rules! visit_op {
    ($op:expr, $visit:ident, $visit_expr:expr $(, $mut:tt)?) => {{
        let mut visit_access = |access: &$($mut)? Access| {
            let Access { buffer, offset, mask, window, .. } = access;
            [buffer, offset].into_iter().chain(mask).chain(window.into_iter().flatten()).for_each(&mut $visit);
        };
        match $op {
            Op::Pure(expr) => $visit_expr(expr, $visit),
            Op::Alloc(alloc) => $visit(&$($mut)? alloc.bytes),
            Op::Protect { buffer }
            | Op::Free { buffer }
            | Op::Renew { buffer }
            | Op::AddToFrame { buffer, .. }
            | Op::Task(Task::Reuse(buffer)) => $visit(buffer),
            Op::Unprotect { buffer, offset, size } => [buffer, offset, size].into_iter().for_each($visit),
            Op::NamedBarrier(op) => [&$($mut)? op.id].into_iter().chain(&$($mut)? op.threads).for_each($visit),
            Op::Mbarrier(op) => [&$($mut)? op.buffer, &$($mut)? op.offset, &$($mut)? op.operand].into_iter().for_each($visit),
            Op::MemberSync { members, .. } => $visit(members),
            Op::Task(Task::Await(token)) => $visit(token),
            Op::Trace(op) => {
                let ranges = (&$($mut)? op.bindings).into_iter().flat_map(|binding| &$($mut)? binding.range);
                (&$($mut)? op.workload).into_iter().chain(&$($mut)? op.constants).chain(ranges).for_each($visit);
            }
            Op::Load(access) | Op::Request { access, .. } => visit_access(access),
            Op::Store { access, values, .. } => {
                visit_access(access);
                values.into_iter().for_each($visit);
            }
            Op::Atomic(atomic) => {
                visit_access(&$($mut)? atomic.access);
                $visit(&$($mut)? atomic.value);
                if let Update::CompareExchange { expected } = &$($mut)? atomic.update {
                    $visit(expected);
                }
            }
            Op::Shuffle { value, lane } => [value, lane].into_iter().for_each($visit),
            Op::Ballot { predicate: value } | Op::Reduce { value, .. } => $visit(value),
            Op::Matrix(op) => [&$($mut)? op.a, &$($mut)? op.b, &$($mut)? op.c].into_iter().flatten().for_each($visit),
            Op::If(op) => $visit(&$($mut)? op.condition),
            Op::Loop(op) => (&$($mut)? op.initial).into_iter().chain([&$($mut)? op.condition]).for_each($visit),
            Op::Launch(op) => [&$($mut)? op.grid, &$($mut)? op.block].into_iter().flatten().for_each($visit),
            Op::Print(message) => (&$($mut)? message.args).into_iter().for_each($visit),
            Op::Probe(probe) => (&$($mut)? probe.values).into_iter().for_each($visit),
            Op::Check { failed, message, .. } => [failed].into_iter().chain(&$($mut)? message.args).for_each($visit),
            Op::Data { .. }
            | Op::Task(Task::Begin | Task::End | Task::AwaitChildren | Task::ReuseAll(_))
            | Op::FreeFrame { .. }
            | Op::AwaitAccesses(_)
            | Op::Proxy(_)
            | Op::Offload(_)
            | Op::AsyncCommit
            | Op::AsyncWait { .. }
            | Op::Fence { .. }
            | Op::Barrier { .. }
            | Op::SubgroupSync { .. } => {}
        }
    }};
}

impl Expr {
    /// The same expression on other operands.
    pub fn map(self, mut f: impl FnMut(Value) -> Value) -> Expr {
        match self {
            Expr::Unary(op, a) => Expr::Unary(op, f(a)),
            Expr::Binary(op, a, b) => Expr::Binary(op, f(a), f(b)),
            Expr::Compare(op, a, b) => Expr::Compare(op, f(a), f(b)),
            Expr::Fma(a, b, c) => Expr::Fma(f(a), f(b), f(c)),
            Expr::Select(a, b, c) => Expr::Select(f(a), f(b), f(c)),
            Expr::Convert(op, a) => Expr::Convert(op, f(a)),
            Expr::Bits(a, position) => Expr::Bits(f(a), position),
            Expr::Concat(a, b) => Expr::Concat(f(a), f(b)),
            Expr::Id(_) => self,
            Expr::SizeOf(a) => Expr::SizeOf(f(a)),
            Expr::Taint { value, when, cause } => Expr::Taint { value: f(value), when: f(when), cause },
            Expr::Freeze(a) => Expr::Freeze(f(a)),
        }
    }

    pub fn for_each_operand(self, mut visit: impl FnMut(Value)) {
        self.map(|value| {
            visit(value);
            value
        });
    }
}

impl Op {
    /// Visits the op's own operands, and not those in its blocks.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |value: &Value| visit(*value);
        visit_op!(self, visit, visit_expr);
    }

    /// Replaces the op's own operands, and not those in its blocks.
    pub fn map_operands(&mut self, mut f: impl FnMut(Value) -> Value) {
        let mut visit = |value: &mut Value| *value = f(*value);
        visit_op!(self, visit, visit_expr_mut, mut);
    }
}

fn visit_expr(expr: &Expr, mut visit: impl FnMut(&Value)) {
    expr.for_each_operand(|value| visit(&value));
}

fn visit_expr_mut(expr: &mut Expr, mut visit: impl FnMut(&mut Value)) {
    *expr = expr.map(|mut value| {
        visit(&mut value);
        value
    });
}
