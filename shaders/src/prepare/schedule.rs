//! Brings matrix instructions together, so that the inputs of many are ready at once.

use rustc_hash::FxHashSet;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Block, Function, Inst, Op, Result, Value};

pub fn run(function: &Function) -> Result<Function> {
    let mut pass = Scheduler(Copier::new(function));
    pass.inline(&function.body)?;
    Ok(pass.0.to.finish(&[]))
}

struct Scheduler<'a>(Copier<'a>);

impl<'a> Rewrite<'a> for Scheduler<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.0
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        self.0.to.span = inst.span;
        self.copy(inst)
    }

    /// Between two effects, the expressions that need no matrix instruction's result go first.
    fn inline(&mut self, block: &'a Block) -> Result<Vec<Value>> {
        let moves = |inst: &Inst| matches!(inst.op, Op::Pure(_) | Op::Matrix(_));
        for run in block.insts.chunk_by(|a, b| moves(a) && moves(b)) {
            let mut late = FxHashSet::default();
            let (first, last): (Vec<_>, Vec<_>) = run.iter().partition(|inst| {
                let mut waits = matches!(inst.op, Op::Matrix(_));
                inst.op.for_each_operand(|value| waits |= late.contains(&value));
                late.extend(inst.results.iter().copied().filter(|_| waits));
                !waits
            });
            first.into_iter().chain(last).try_for_each(|inst| self.rewrite(inst))?;
        }
        Ok(self.0.values(&block.results))
    }
}
