//! Sinks matrix instructions below the arithmetic around them, so that the inputs of many can be staged at once.

use rustc_hash::FxHashSet;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Block, Function, Inst, Op, Result, Value};

pub fn run(function: &Function) -> Result<Function> {
    let mut pass = Scheduler { copier: Copier::new(function) };
    pass.inline(&function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct Scheduler<'a> {
    copier: Copier<'a>,
}

impl<'a> Rewrite<'a> for Scheduler<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        self.copier.to.span = inst.span;
        self.copy(inst)
    }

    /// Between two effects, the expressions that need no matrix instruction's result go first.
    fn inline(&mut self, block: &'a Block) -> Result<Vec<Value>> {
        let can_move = |inst: &Inst| matches!(inst.op, Op::Pure(_) | Op::Matrix(_));
        for run in block.insts.chunk_by(|a, b| can_move(a) && can_move(b)) {
            let mut sunk = Vec::new();
            let mut sunk_values = FxHashSet::<Value>::default();
            for inst in run {
                let mut sinks = matches!(inst.op, Op::Matrix(_));
                inst.op.for_each_operand(|value| sinks |= sunk_values.contains(&value));
                if sinks {
                    sunk_values.extend(&inst.results);
                    sunk.push(inst);
                } else {
                    self.rewrite(inst)?;
                }
            }
            for inst in sunk {
                self.rewrite(inst)?;
            }
        }
        Ok(self.copier.values(&block.results))
    }
}
