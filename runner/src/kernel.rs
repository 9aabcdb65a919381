//! A kernel or a host function, ready to run.

use crate::{Error, Launch, Limits, Result, Source};
use std::path::Path;
use warpcheck_ir::Program;
use warpcheck_mlir::{Lowered, Module};

/// A function of an MLIR file, lowered for one launch.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub source: Source,
    pub program: Program,
    /// The launch, with all that the IR stated or warpcheck chose filled in.
    pub launch: Launch,
    asked: Launch,
    limits: Limits,
}

/// The bytes of stack that a thread needs to read and run IR that is nested this deep.
pub fn stack_size(nesting: usize) -> usize {
    nesting.saturating_mul(Limits::STACK_PER_LEVEL).saturating_add(2 << 20)
}

impl Kernel {
    /// Reads a file whose IR states its own launch.
    pub fn load(path: impl AsRef<Path>) -> Result<Kernel> {
        Kernel::new(Source::read(path, Source::SIZE_LIMIT)?.part(None)?, &Launch::default())
    }

    /// Lowers `source`. What `launch` leaves out comes from the IR.
    pub fn new(source: Source, launch: &Launch) -> Result<Kernel> {
        Kernel::within(source, launch, Limits::default())
    }

    /// Like [`Kernel::new`], with other limits.
    pub fn within(source: Source, launch: &Launch, limits: Limits) -> Result<Kernel> {
        let lowered = Module::parse_within(source.text(), limits).and_then(|module| module.lower(launch));
        let Lowered { program, mut options } = lowered.map_err(|error| Error::placed(error, &source))?;
        options.constants = launch.constants.clone().or(options.constants);
        Ok(Kernel { source, program, launch: options, asked: launch.clone(), limits })
    }

    /// Lowers it again, with a change to what was asked for.
    pub(crate) fn relaunched(&self, change: impl FnOnce(Launch) -> Launch) -> Result<Kernel> {
        Kernel::within(self.source.clone(), &change(self.asked.clone()), self.limits)
    }

    /// The flag for the push constants that warpcheck chose, if it chose any.
    pub fn chosen_constants(&self) -> Option<String> {
        let chosen =
            self.launch.constants.as_ref().filter(|chosen| self.asked.constants.is_none() && !chosen.is_empty())?;
        let chosen: Vec<String> = chosen.iter().map(u32::to_string).collect();
        Some(format!("--constants={}", chosen.join(",")))
    }
}
