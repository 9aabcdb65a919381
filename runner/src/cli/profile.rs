//! `warpcheck profile`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags};
use super::watch::WatchFlags;
use super::{notes, terminal};
use crate::{Backend, Error, Report, Result, printable, profile_summary};
use std::path::PathBuf;

/// Count, for each line, what the chip's memory system and matrix units would do
#[derive(clap::Args)]
#[command(after_help = "\
These are counts for the IR as it is written, not predicted times. The kernel runs once, without checks.

Examples:
  warpcheck profile lowered.mlir
  warpcheck profile plain.mlir padded.mlir --target gfx942")]
pub struct Args {
    /// Files of MLIR or LLVM IR, whose totals are shown side by side
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The most lines in each list
    #[arg(long, value_name = "N", default_value_t = 8)]
    lines: usize,
    #[command(flatten)]
    arrays: ArrayFlags,
    #[command(flatten)]
    watch: WatchFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    kernel: KernelFlags,
}

impl Args {
    pub fn execute(self, report: &mut Report) -> Result<()> {
        if self.engine.backend == Some(Backend::Gpu) {
            return Err(Error::invalid("`profile` counts on the simulator").hint("`bench` times a kernel on a GPU"));
        }
        self.watch.require_one_file(self.files.len())?;
        let engine = self.engine.engine();
        let inputs = self.arrays.inputs()?;
        let mut profiles = Vec::new();
        for file in &self.files {
            let kernel = self.kernel.load(file, &self.arrays)?;
            self.watch.print(&engine, &kernel, &inputs)?;
            let profile = engine.profile(&kernel, &inputs, report)?;
            notes::choices(&profile.choices, report);
            profiles.push(profile);
        }
        report.detail("profile", profiles.iter().flat_map(|profile| &profile.memory).collect::<Vec<_>>());
        report.detail("profiled", &profiles);

        let mut text = profile_summary(&profiles);
        for profile in &profiles {
            if profiles.len() > 1 {
                text += &format!("\n== {}\n", printable(&profile.file));
            }
            text += &format!("\n{}", profile.details(self.lines));
        }
        terminal::print(&text)
    }
}
