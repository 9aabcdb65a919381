//! Runs the drafts of a kernel, and shrinks their launch.

use super::draft::Draft;
use super::fault::Fault;
use crate::diagnostic::{Result, Source};
use crate::engine::{Engine, Execution, Settings};
use crate::inputs::Inputs;
use crate::jobs::run::Run;
use crate::kernel::{Kernel, Key, Launch};

/// A trial with this many times the loop iterations that the user's kernel needs is taken to hang.
const SPARE_ITERATIONS: u64 = 2;
const LEAST_ITERATION_LIMIT: u64 = 64;
const GREATEST_ITERATION_LIMIT: u64 = 1 << 32;

/// How each draft is run.
#[derive(Clone)]
pub struct Trial<'a> {
    pub settings: Settings,
    pub original: &'a Kernel,
    /// These replace the sizes of the original's launch.
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    pub inputs: Inputs,
}

/// One of the two sizes of a launch.
#[derive(Clone, Copy)]
pub enum Extent {
    Grid,
    Block,
}

impl Trial<'_> {
    pub fn lower(&self, draft: &Draft) -> Result<Kernel> {
        let source = Source::new(self.original.source.name(), draft.text.clone());
        let launch =
            |given: Launch| Launch { grid: self.grid.or(given.grid), block: self.block.or(given.block), ..given };
        self.original.with_source(source, launch)
    }

    /// The inputs that `kernel` still takes. A binding disappears when its last use is deleted.
    pub fn inputs_of(&self, kernel: &Kernel) -> Inputs {
        let mut inputs = self.inputs.clone();
        inputs.retain(|&number, _| kernel.parameter(Key::Argument(number)).is_ok());
        inputs
    }

    pub fn try_run(&self, draft: &Draft) -> Result<Execution> {
        let kernel = self.lower(draft)?;
        Engine::new(self.settings.clone()).run(&kernel, &Run { inputs: self.inputs_of(&kernel), ..Run::default() })
    }

    pub fn shows(&self, fault: &mut Fault, draft: &Draft) -> bool {
        fault.accept(draft, &|draft| self.try_run(draft).ok())
    }

    /// Allows few more loop iterations than `draft` needs to show the fault. Many edits make a loop endless, and to
    /// wait for the timeout of each would take most of the time.
    pub fn limit_iterations(&mut self, fault: &Fault, draft: &Draft) {
        let mut limited = self.clone();
        let mut limit = LEAST_ITERATION_LIMIT;
        while limit <= GREATEST_ITERATION_LIMIT {
            limited.settings.sim.iteration_limit = Some(limit);
            if limited.shows(&mut fault.clone(), draft) {
                self.settings.sim.iteration_limit = Some(limit * SPARE_ITERATIONS);
                return;
            }
            limit *= 2;
        }
    }

    /// Halves each size for as long as the fault stays.
    pub fn shrink(&mut self, extent: Extent, fault: &mut Fault, draft: &Draft) {
        for axis in 0..3 {
            while let Some(smaller) = self.halved(extent, axis)
                && smaller.shows(fault, draft)
            {
                *self = smaller;
            }
        }
    }

    fn halved(&self, extent: Extent, axis: usize) -> Option<Self> {
        let mut smaller = self.clone();
        let (replaced, own) = match extent {
            Extent::Grid => (&mut smaller.grid, self.original.launch.grid),
            Extent::Block => (&mut smaller.block, self.original.launch.block),
        };
        let mut sizes = replaced.or(own).filter(|sizes| sizes[axis] > 1)?;
        sizes[axis] = sizes[axis].div_ceil(2);
        *replaced = Some(sizes);
        Some(smaller)
    }
}
