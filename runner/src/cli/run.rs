//! `warpcheck run`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags, check_save, keyed};
use super::watch::WatchFlags;
use super::{notes, terminal};
use crate::{Case, Engine, Error, Kernel, Key, Report, Result, Run, Selected, Spec, Tally, printable};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Run kernels or host functions, with every check on
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  warpcheck run lowered.mlir
  warpcheck run kernel.mlir --grid 4 --block 256 --input 0=@a.npy --output 1=@b.npy
  warpcheck run kernel.mlir --block 4 --input '0=4xi32=1 2 3 4' --expect 1=1xi32=10
  warpcheck run dumps/ more/*.mlir
  warpcheck run test.mlir | FileCheck test.mlir")]
pub struct Args {
    /// Files of MLIR or LLVM IR, folders of them, case folders, or - for standard input
    #[arg(default_value = "-")]
    paths: Vec<PathBuf>,
    /// Write the run as a case folder that `run` replays
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    arrays: ArrayFlags,
    /// Write an argument, or a result such as ret0, after the run
    #[arg(long, value_name = "N=@FILE.npy")]
    output: Vec<String>,
    /// The values that an argument or a result must end with
    #[arg(long, value_name = "N=SPEC")]
    expect: Vec<String>,
    #[command(flatten)]
    watch: WatchFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    kernel: KernelFlags,
}

impl Args {
    pub fn execute(self, report: &mut Report) -> Result<()> {
        let mut engine = self.engine.engine();
        let outputs =
            keyed("--output", &self.output, |text| Ok(PathBuf::from(text.strip_prefix('@').unwrap_or(text))))?;
        check_save(self.save.as_deref())?;
        let mut tally = Tally::default();
        let left_out = self.kernel.selection(&self.arrays)?.for_each(&self.paths, |selected| {
            engine.settings.backend =
                self.engine.backend.or(selected.case.map(|case| case.backend)).unwrap_or_default();
            let run = self.run(selected.case)?;
            if selected.is_alone {
                return self.run_alone(&engine, &selected.kernel?, &run, &outputs, report);
            }
            if self.save.is_some() || !outputs.is_empty() || self.watch.watch().is_some() {
                let error = Error::invalid("`--output`, `--save` and `--watch` need one kernel, and there are several");
                return Err(error.hint("name one file, and pick one of its kernels with `--function` or `--part`"));
            }
            run_among_others(&engine, selected, &run, &mut tally, report)
        })?;
        report.notes.extend(left_out.notes());
        notes::adapter(&engine, report);
        notes::total(&tally, report)
    }

    fn run_alone(
        &self,
        engine: &Engine,
        kernel: &Kernel,
        run: &Run,
        outputs: &BTreeMap<Key, PathBuf>,
        report: &mut Report,
    ) -> Result<()> {
        // A wrong key is an error before the run, and not after it.
        for &key in outputs.keys() {
            kernel.parameter(key)?;
        }
        if let Some(watch) = self.watch.watch() {
            terminal::print(&engine.watch(kernel, run, &watch)?.to_string())?;
        }
        let execution = engine.run(kernel, run)?;
        report.record(&execution);
        if execution.findings.is_empty() {
            report.notes.push(execution.clean_verdict());
        } else {
            notes::choices(&execution.choices, report);
        }
        terminal::print(&execution.summary())?;
        for (&key, path) in outputs {
            match execution.output(key) {
                Some(output) => output.array.save(path)?,
                None => report.notes.push(format!("the run stopped, so there is no {key} to write")),
            }
        }
        match &self.save {
            Some(folder) => engine.save(folder, kernel, run, &execution),
            None => Ok(()),
        }
    }

    /// The case's inputs and expectations, overridden by the flags.
    fn run(&self, case: Option<&Case>) -> Result<Run> {
        let mut run = case.map(|case| case.run.clone()).unwrap_or_default();
        run.inputs.extend(self.arrays.inputs()?);
        run.expect.extend(keyed("--expect", &self.expect, |text| Ok(text.parse::<Spec>()?.into()))?);
        for expectation in run.expect.values_mut() {
            expectation.tolerance = self.arrays.tolerance().or(expectation.tolerance);
        }
        Ok(run)
    }
}

/// Prints what the kernel prints, and then one line about it.
fn run_among_others(
    engine: &Engine,
    selected: Selected,
    run: &Run,
    tally: &mut Tally,
    report: &mut Report,
) -> Result<()> {
    let line = match selected.kernel.and_then(|kernel| engine.run(&kernel, run)) {
        Err(error) => tally.add(selected.name, &[], Some(error)).to_string(),
        Ok(execution) => {
            report.record(&execution);
            terminal::print(&execution.printed)?;
            if !execution.printed.is_empty() && !execution.printed.ends_with('\n') {
                terminal::print("\n")?;
            }
            let outcome = tally.add(selected.name, &execution.findings, None);
            if execution.findings.is_empty() {
                format!("{outcome}: {}", execution.clean_verdict())
            } else if execution.choices.is_empty() {
                outcome.to_string()
            } else {
                format!("{outcome}; chose {}", execution.choices)
            }
        }
    };
    terminal::print(&(printable(&line) + "\n"))
}
