//! What can be told of a kernel before it runs.

mod alignment;
mod ordering;
mod patterns;
mod uniformity;

pub use alignment::Alignment;
pub use ordering::Fences;
pub use patterns::Patterns;
pub use uniformity::Uniformity;

use warpcheck_ir::{Function, Inst, Op, Value, ValueMap};

/// How often each value is an operand, or a block's result.
pub fn count_uses(function: &Function) -> ValueMap<u32> {
    let mut uses = ValueMap::new();
    function.body.walk(&mut |inst| {
        inst.op.for_each_operand(|value| uses[value] += 1);
        inst.op.blocks().flat_map(|block| &block.results).for_each(|&value| uses[value] += 1);
    });
    uses
}

/// Each value that a branch or a loop passes on, with one that it may come from.
fn passed(inst: &Inst) -> Vec<(Value, Value)> {
    let pair = |to: &[Value], from: &[Value]| std::iter::zip(to.to_vec(), from.to_vec());
    match &inst.op {
        Op::If(op) => pair(&inst.results, &op.then.results).chain(pair(&inst.results, &op.otherwise.results)).collect(),
        Op::Loop(op) => (pair(&op.head.params, &op.initial).chain(pair(&op.head.params, &op.body.results)))
            .chain(pair(&inst.results, &op.head.results))
            .collect(),
        _ => Vec::new(),
    }
}

/// Visits every instruction, again and again, until no visit says that it changed something.
fn settle(function: &Function, mut visit: impl FnMut(&Inst) -> bool) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        function.body.walk(&mut |inst| changed |= visit(inst));
    }
}
