//! `warpcheck bisect`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags, check_save};
use super::watch::WatchFlags;
use super::{notes, terminal};
use crate::{Bisection, Report, Result, Source, printable};
use std::path::PathBuf;

/// Name the first dump of a pass log that is wrong
#[derive(clap::Args)]
#[command(mut_arg("part", |part| part.hide(true).conflicts_with("log")), after_help = "\
Examples:
  iree-compile model.mlir --mlir-print-ir-after-all … 2> dump.log
  warpcheck bisect dump.log
  warpcheck bisect dump.log.xz --save bug-report")]
pub struct Args {
    /// A pass log of MLIR, IREE, Triton or LLVM, a folder of --mlir-print-ir-tree-dir, or - for standard input
    #[arg(default_value = "-")]
    log: PathBuf,
    /// Write the last good and the first bad dump as cases, with their inputs
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Run every dump; by default, a program or a large kernel skips those before the last right one
    #[arg(long)]
    every_dump: bool,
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
        let bisection = Bisection {
            launch: self.kernel.launch(&self.arrays)?,
            limits: self.kernel.limits(),
            inputs: self.arrays.inputs()?,
            tolerance: self.arrays.tolerance(),
            every_dump: self.every_dump,
            save: self.save.as_deref(),
            watch: self.watch.watch(),
        };
        let engine = self.engine.engine();
        let outcome = if self.log.is_dir() {
            let dumps = Source::read_tree(&self.log, self.kernel.size_limit())?;
            engine.bisect_files(&self.log.to_string_lossy(), &dumps, &bisection, report)?
        } else {
            engine.bisect(&self.kernel.read(&self.log)?, &bisection, report)?
        };
        report.notes.extend(outcome.notes());
        notes::adapter(&engine, report);
        terminal::print(&printable(&outcome.to_string()))
    }
}
