//! `warpcheck compare`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags, check_save};
use super::watch::WatchFlags;
use super::{notes, terminal};
use crate::{
    Backend, Comparison, ComparisonOutcome, Engine, Error, Kernel, KernelName, Report, Result, Tally, printable,
};
use std::path::PathBuf;

/// Run two files on the same inputs, or one on the simulator and on a GPU
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  warpcheck compare source.mlir lowered.mlir
  warpcheck compare source.mlir lowered.mlir --input 0=@a.npy --rtol 1e-3 --save failing
  warpcheck compare lowered.mlir")]
pub struct Args {
    /// The file or the folder that is taken to be right
    reference: PathBuf,
    /// The one to compare with it, kernel by kernel [default: the same one, on a GPU]
    candidate: Option<PathBuf>,
    /// Write the second kernel as a case that expects what the first gave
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
        let engine = self.engine.engine();
        let mut job = Job { args: &self, engine: &engine, report, tally: Tally::default() };
        let selection = self.kernel.selection(&self.arrays)?;
        match &self.candidate {
            Some(candidate) => selection.for_each_pair(&self.reference, candidate, |pair| {
                let kernels = pair.kernels.as_ref().map(|(reference, candidate)| (reference, candidate));
                job.compare(pair.name, kernels, pair.is_alone)
            })?,
            None => {
                let left_out = selection.for_each(std::slice::from_ref(&self.reference), |selected| {
                    let kernels = selected.kernel.as_ref().map(|kernel| (kernel, kernel));
                    job.compare(selected.name, kernels, selected.is_alone)
                })?;
                job.report.notes.extend(left_out.notes());
            }
        }
        notes::adapter(&engine, job.report);
        notes::total(&job.tally, job.report)
    }
}

struct Job<'a> {
    args: &'a Args,
    engine: &'a Engine,
    report: &'a mut Report,
    tally: Tally,
}

impl Job<'_> {
    /// A pair that is alone gets a line for each draw, and one among others a single line.
    fn compare(&mut self, name: KernelName, kernels: Result<(&Kernel, &Kernel), &Error>, is_alone: bool) -> Result<()> {
        let kernels = kernels.map_err(Error::clone);
        if is_alone {
            let outcome = self.run_draws(kernels?)?;
            notes::choices(&outcome.choices, self.report);
            if let Some(watched) = &outcome.watched {
                terminal::print(&watched.to_string())?;
            }
            return terminal::print(&(outcome.join("\n") + "\n"));
        }
        if self.args.save.is_some() || self.args.watch.watch().is_some() {
            let error = Error::invalid("`--save` and `--watch` need one pair of kernels, and there are several");
            return Err(error.hint("pick one with `--function`"));
        }
        let earlier_findings = self.report.findings.len();
        let outcome = kernels.and_then(|kernels| self.run_draws(kernels));
        let findings = &self.report.findings[earlier_findings..];
        let mut line = self.tally.add(name, findings, outcome.as_ref().err().cloned()).to_string();
        if let Ok(outcome) = outcome {
            line += &format!(": {}", outcome.summary());
        }
        terminal::print(&(printable(&line) + "\n"))
    }

    fn run_draws(&mut self, (reference, candidate): (&Kernel, &Kernel)) -> Result<ComparisonOutcome> {
        let comparison = Comparison {
            backend: if self.args.candidate.is_some() { self.engine.settings.backend } else { Backend::Gpu },
            inputs: self.args.arrays.inputs()?,
            tolerance: self.args.arrays.tolerance(),
            save: self.args.save.as_deref(),
            watch: self.args.watch.watch(),
            ..Comparison::new(reference, candidate)
        };
        self.engine.compare(&comparison, self.report)
    }
}
