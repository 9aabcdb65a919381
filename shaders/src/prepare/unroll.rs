//! Unrolls short loops, and leaves out what only serves the simulator's checks.
//!
//! wgpu puts a counter in every loop, which keeps drivers from unrolling it themselves.

use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::range::{Counter, Range, Ranges};
use warpcheck_ir::{Expr, FindingKind, Function, Inst, Loop, Op, Result, SpecialisedKernel};

const MOST_TURNS: u64 = 16;
/// The most instructions that one loop, with those around it, may unroll into.
const MOST_INSTRUCTIONS: u64 = 1024;

pub fn run(kernel: &SpecialisedKernel) -> Result<Function> {
    let ranges = Ranges::of(&kernel.function, &kernel.geometry);
    let mut pass = Unroller { copier: Copier::new(&kernel.function), ranges, copies: 1 };
    pass.inline(&kernel.function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct Unroller<'a> {
    copier: Copier<'a>,
    ranges: Ranges<'a>,
    /// How often the loops around this point repeat it.
    copies: u64,
}

impl<'a> Unroller<'a> {
    /// The number of turns, if it is the same for every thread.
    fn turns(&mut self, op: &Loop) -> Option<u64> {
        let counter = Counter::of(op)?;
        let [start, bound, step] = [op.initial[counter.index], counter.bound, counter.step].map(|old| {
            let new = self.copier.value(old);
            self.copier.to.as_int(new).map_or(self.ranges.get(old), |known| Range::new(known, known))
        });
        counter.ranges(self.copier.from.type_of(counter.step), start, bound, step)?;
        let turns = |start: i64, bound: i64, step: i64| {
            (step > 0).then(|| (bound.saturating_sub(start).max(0) as u64).div_ceil(step as u64))
        };
        let most = turns(start.min, bound.max, step.min)?;
        (turns(start.max, bound.min, step.max)? == most).then_some(most)
    }

    fn is_short(&self, op: &Loop, turns: u64) -> bool {
        let mut size = 0;
        op.body.walk(&mut |_| size += 1);
        turns <= 1 || turns <= MOST_TURNS && size * turns * self.copies <= MOST_INSTRUCTIONS
    }

    fn unroll(&mut self, inst: &Inst, op: &'a Loop, turns: u64) -> Result<()> {
        let copies = self.copies;
        self.copies *= turns.max(1);
        let mut carried = self.copier.values(&op.initial);
        for turn in 0..=turns {
            self.copier.bind(&op.head.params, &carried);
            carried = self.inline(&op.head)?;
            if turn < turns {
                carried = self.inline(&op.body)?;
            }
        }
        self.copies = copies;
        self.copier.bind(&inst.results, &carried);
        Ok(())
    }
}

impl<'a> Rewrite<'a> for Unroller<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        match &inst.op {
            Op::Pure(Expr::Taint { value, .. }) => {
                let value = self.copier.value(*value);
                self.copier.bind(&inst.results, &[value]);
            }
            Op::Check { kind, .. } if *kind != FindingKind::Assertion => {}
            Op::Free { .. } | Op::Renew { .. } | Op::AsyncCommit | Op::AsyncWait { .. } => {}
            Op::Loop(op) => match self.turns(op) {
                Some(turns) if self.is_short(op, turns) => self.unroll(inst, op, turns)?,
                _ => self.copy(inst)?,
            },
            _ => self.copy(inst)?,
        }
        Ok(())
    }
}
