//! `warpcheck compare`.

use crate::flags::{ArrayFlags, EngineFlags, KernelFlags, check_save};
use crate::{notes, terminal};
use std::path::PathBuf;
use warpcheck::{Backend, Comparison, Report, Result};

/// Run two files on the same inputs, or one on the simulator and on a GPU
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  warpcheck compare source.mlir lowered.mlir
  warpcheck compare source.mlir lowered.mlir --input 0=@a.npy --rtol 1e-3 --save failing
  warpcheck compare lowered.mlir")]
pub struct Args {
    /// The kernel that is taken to be right
    reference: PathBuf,
    /// The kernel to compare with it [default: the same one, on a GPU]
    candidate: Option<PathBuf>,
    /// Write the second kernel as a case that expects what the first gave
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    arrays: ArrayFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    kernel: KernelFlags,
}

impl Args {
    pub fn execute(self, report: &mut Report) -> Result<()> {
        check_save(self.save.as_deref())?;
        let engine = self.engine.engine();
        let (reference, candidate) = match &self.candidate {
            Some(path) => {
                let (reference, candidate) = self.kernel.load_pair(&self.reference, path)?;
                (reference, Some(candidate))
            }
            None => (self.kernel.load(&self.reference)?, None),
        };
        let comparison = Comparison {
            backend: if candidate.is_some() { engine.settings.backend } else { Backend::Gpu },
            inputs: self.arrays.inputs()?,
            tolerance: self.arrays.tolerance(),
            save: self.save.as_deref(),
            ..Comparison::new(&reference, candidate.as_ref().unwrap_or(&reference))
        };
        let outcome = engine.compare(&comparison, report)?;
        notes::choices(&outcome.choices, report);
        notes::adapter(&engine, report);
        terminal::print(&(outcome.join("\n") + "\n"))
    }
}
