//! `warpcheck reduce`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags};
use super::terminal;
use super::watch::WatchFlags;
use crate::{Backend, Error, Reduce, Reduced, Report, Result, printable};
use std::fs::canonicalize;
use std::path::PathBuf;

/// Shrink a kernel while its fault stays
#[derive(clap::Args)]
#[command(after_help = "\
With one file, its first finding is kept; --checks picks another kind. With two, a wrong value of the second is.

Examples:
  warpcheck reduce lowered.mlir -o small.mlir
  warpcheck reduce source.mlir lowered.mlir -o small.mlir")]
pub struct Args {
    /// The kernel to shrink, after its reference if it has one
    #[arg(required = true, num_args = 1..=2)]
    files: Vec<PathBuf>,
    /// Where the smallest kernel so far is kept
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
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
            return Err(Error::invalid("`reduce` runs its trials on the simulator"));
        }
        if let Ok(output) = canonicalize(&self.output)
            && self.files.iter().any(|file| canonicalize(file).is_ok_and(|file| file == output))
        {
            return Err(Error::invalid("`--output` names an input, which would be lost").hint("name another file"));
        }
        let (reference, kernel) = match &self.files[..] {
            [reference, file] => {
                let (reference, kernel) = self.kernel.load_pair(reference, file, &self.arrays)?;
                (Some(reference), kernel)
            }
            _ => (None, self.kernel.load(&self.files[0], &self.arrays)?),
        };
        let reduced = self.engine.engine().reduce(&Reduce {
            kernel: &kernel,
            reference: reference.as_ref(),
            inputs: self.arrays.inputs()?,
            tolerance: self.arrays.tolerance(),
            output: &self.output,
            watch: self.watch.watch(),
        })?;
        if let Some(watched) = &reduced.watched {
            terminal::print(&watched.to_string())?;
        }
        report.detail("reduced", &reduced);
        terminal::print(&printable(&self.describe(&reduced)))
    }

    fn describe(&self, reduced: &Reduced) -> String {
        let Reduced { kept, lines_before, lines_after, trials, .. } = reduced;
        let output = self.output.display();
        let mut text = format!("{output}: {lines_after} of {lines_before} lines are left, after {trials} trials\n");
        text += &match &reduced.element {
            Some(element) => {
                format!("it keeps the wrong value of {element}; other elements may no longer be computed\n")
            }
            None => format!("it keeps this {}: {}\n", kept.kind, kept.message),
        };
        for (flag, sizes) in [("--grid", reduced.grid), ("--block", reduced.block)] {
            if let Some([x, y, z]) = sizes {
                text += &format!("{flag} {x},{y},{z} is enough\n");
            }
        }
        for number in &reduced.needless_inputs {
            text += &format!("--input {number} is no longer needed\n");
        }
        text
    }
}
