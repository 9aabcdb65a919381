//! `warpcheck fuzz`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags, check_save};
use super::watch::WatchFlags;
use super::{notes, terminal, values};
use crate::{Fuzz, Kernel, Oracle, Reduction, Report, Result, printable};
use std::num::NonZeroUsize;
use std::path::PathBuf;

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
    #[arg(value_parser = values::one_of(&Reduction::ALL, Reduction::name))]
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
    watch: WatchFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    kernel: KernelFlags,
}

impl Args {
    pub fn execute(self, report: &mut Report) -> Result<()> {
        check_save(self.save.as_deref())?;
        match (&self.reference, self.reduction) {
            (Some(path), _) => {
                let (reference, kernel) = self.kernel.load_pair(path, &self.file, &self.arrays)?;
                self.fuzz(&kernel, Oracle::Kernel(&reference), report)
            }
            (None, Some(reduction)) => {
                self.fuzz(&self.kernel.load(&self.file, &self.arrays)?, Oracle::Reduction(reduction), report)
            }
            (None, None) => unreachable!("clap requires one of the two"),
        }
    }

    fn fuzz(&self, kernel: &Kernel, oracle: Oracle, report: &mut Report) -> Result<()> {
        let launch = self.kernel.launch(&self.arrays)?;
        let inputs = self.arrays.inputs()?;
        let fuzz = Fuzz {
            cases: self.cases.map_or(Fuzz::CASES, NonZeroUsize::get),
            tolerance: self.arrays.tolerance(),
            vary_constants: launch.constants.is_none() && launch.grid.is_none() && inputs.is_empty(),
            inputs,
            save: self.save.as_deref(),
            watch: self.watch.watch(),
            ..Fuzz::new(kernel, oracle)
        };
        let engine = self.engine.engine();
        let outcome = engine.fuzz(&fuzz, report)?;
        if let Some(rows) = outcome.fixed_rows {
            report.notes.push(format!("the kernel takes one row for each workgroup, so every input has {rows}"));
        }
        notes::adapter(&engine, report);
        if let Some(watched) = &outcome.watched {
            terminal::print(&watched.to_string())?;
        }
        terminal::print(&printable(&outcome.to_string()))
    }
}
