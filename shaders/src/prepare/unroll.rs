//! Unrolls short loops.
//!
//! wgpu puts a counter in every loop, which keeps drivers from unrolling it themselves.

use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::range::{Inductions, Range, Ranges, Trips};
use warpcheck_ir::{Function, Geometry, Inst, Loop, Op, Result, Value};

const MAX_TRIP_COUNT: u64 = 16;
/// The most instructions that one loop, with those around it, may unroll into.
const MAX_INSTRUCTIONS: u64 = 1024;

pub fn run(function: &Function, geometry: &Geometry) -> Result<Function> {
    let ranges = Ranges::of(function, geometry);
    let mut pass = Unroller { copier: Copier::new(function), ranges, copies: 1 };
    pass.inline(&function.body)?;
    Ok(pass.copier.to.finish(&[]))
}

struct Unroller<'a> {
    copier: Copier<'a>,
    ranges: Ranges<'a>,
    /// How many copies of the current instruction the unrolled loops around it make.
    copies: u64,
}

impl<'a> Unroller<'a> {
    /// The number of iterations, if it is known and the same for every thread.
    fn trip_count(&self, op: &Loop) -> Option<u64> {
        let inductions = Inductions::of(self.copier.from, op);
        let Trips { fewest, most } = inductions.trips(&|value| Some(self.range(value)))?;
        (most == fewest).then_some(most)
    }

    /// Unrolling an outer loop may have made `old` a constant in this copy.
    fn range(&self, old: Value) -> Range {
        match self.copier.copy_of(old).and_then(|new| self.copier.to.as_int(new)) {
            Some(constant) => Range::new(constant, constant),
            None => self.ranges.get(old),
        }
    }

    fn is_short(&self, op: &Loop, trip_count: u64) -> bool {
        let mut size = 0;
        op.body.walk(&mut |_| size += 1);
        trip_count <= 1 || (trip_count <= MAX_TRIP_COUNT && size * trip_count * self.copies <= MAX_INSTRUCTIONS)
    }

    fn unroll(&mut self, inst: &Inst, op: &'a Loop, trip_count: u64) -> Result<()> {
        let copies = self.copies;
        self.copies *= trip_count.max(1);
        let mut carried = self.copier.values(&op.initial);
        // The head runs once more than the body.
        for iteration in 0..=trip_count {
            self.copier.bind(&op.head.params, &carried);
            carried = self.inline(&op.head)?;
            if iteration < trip_count {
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
        if let Op::Loop(op) = &inst.op
            && let Some(trip_count) = self.trip_count(op)
            && self.is_short(op, trip_count)
        {
            return self.unroll(inst, op, trip_count);
        }
        self.copy(inst)
    }
}
