//! `warpcheck fuzz`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags};
use super::terminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use warpcheck::{Case, Fuzz, Launch, Oracle, Reduction, Report, Result, printable};

/// Search for an input on which a kernel is wrong, and shrink it
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("oracle").args(["reference", "reduction"]).required(true), after_help = "\
Examples:
  warpcheck fuzz lowered.mlir source.mlir
  warpcheck fuzz rows.mlir --grid 2 --block 64 --reduction maximumf --save failing")]
pub struct Args {
    /// The kernel to test
    file: PathBuf,
    /// A kernel that is taken to be right
    reference: Option<PathBuf>,
    /// Each output element must be this reduction of its row of the first argument
    #[arg(long, value_name = "KIND", conflicts_with_all = ["atol", "rtol"])]
    reduction: Option<Reduction>,
    /// How many inputs to try [default: 256]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroUsize>,
    /// Write the shrunk failure as a case folder that `run` replays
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
        // The push constants vary, so the ones chosen at first are no news.
        let mut unheeded = Report::default();
        let (kernel, reference);
        let oracle = match (&self.reference, self.reduction) {
            (Some(path), _) => {
                (reference, kernel) = self.kernel.load_pair(path, &self.file, &mut unheeded)?;
                Oracle::Kernel(&reference)
            }
            (None, reduction) => {
                kernel = self.kernel.load(&self.file, &mut unheeded)?;
                Oracle::Reduction(reduction.expect("clap requires one of the two"))
            }
        };
        let launch = self.kernel.launch(Launch::default())?;
        let inputs = self.arrays.inputs()?;
        let fuzz = Fuzz {
            cases: self.cases.map_or(Fuzz::CASES, NonZeroUsize::get),
            tolerance: self.arrays.tolerance(),
            vary_constants: launch.constants.is_none() && launch.grid.is_none() && inputs.is_empty(),
            inputs,
            save: self.save.as_deref(),
            ..Fuzz::new(&kernel, oracle)
        };
        let engine = self.engine.engine();
        let summary = engine.fuzz(&fuzz, report)?;
        report.notes.extend(engine.adapter_note());
        terminal::print(&printable(&summary))
    }
}
