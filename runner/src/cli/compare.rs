//! `warpcheck compare`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags};
use super::terminal;
use std::path::PathBuf;
use warpcheck::{Backend, Case, Comparison, Report, Result};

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
    /// The kernel to hold against it [default: the same one, on a GPU]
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
        self.save.as_deref().map_or(Ok(()), Case::require_vacant)?;
        let engine = self.engine.engine();
        let (reference, candidate) = match &self.candidate {
            Some(path) => self.kernel.load_pair(&self.reference, path, report).map(|(a, b)| (a, Some(b)))?,
            None => (self.kernel.load(&self.reference, report)?, None),
        };
        let comparison = Comparison {
            backend: if candidate.is_some() { engine.settings.backend } else { Backend::Gpu },
            inputs: self.arrays.inputs()?,
            tolerance: self.arrays.tolerance(),
            save: self.save.as_deref(),
            ..Comparison::new(&reference, candidate.as_ref().unwrap_or(&reference))
        };
        let lines = engine.compare(&comparison, report)?;
        report.notes.extend(engine.adapter_note());
        terminal::print(&(lines.join("\n") + "\n"))
    }
}
