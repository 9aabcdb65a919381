//! A kernel or a host function, ready to run.

use crate::{Error, Launch, Result, Source};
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
}

impl Kernel {
    /// Reads a file whose IR states its own launch.
    pub fn load(path: impl AsRef<Path>) -> Result<Kernel> {
        Kernel::new(Source::read(path, Source::SIZE_LIMIT)?.part(None)?, &Launch::default())
    }

    pub fn new(source: Source, launch: &Launch) -> Result<Kernel> {
        let lowered = Module::parse(source.text()).and_then(|module| module.lower(launch));
        let Lowered { program, options } = lowered.map_err(|error| Error::placed(error, &source))?;
        Ok(Kernel { source, program, launch: options })
    }

    /// The note that tells of push constants that warpcheck chose, if `asked` left them open.
    pub fn chosen_constants(&self, asked: &Launch) -> Option<String> {
        let chosen = self.launch.constants.as_ref().filter(|chosen| asked.constants.is_none() && !chosen.is_empty())?;
        let chosen: Vec<String> = chosen.iter().map(u32::to_string).collect();
        Some(format!("chose --constants={}", chosen.join(",")))
    }
}
