//! `warpcheck run`.

use crate::flags::{ArrayFlags, EngineFlags, KernelFlags, check_save, keyed};
use crate::{notes, terminal};
use std::path::PathBuf;
use warpcheck::{Case, Error, Launch, Report, Result, Run, Spec};

/// Run a kernel or a host function, with every check on
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  warpcheck run lowered.mlir
  warpcheck run kernel.mlir --grid 4 --block 256 --input 0=@a.npy --output 1=@b.npy
  warpcheck run kernel.mlir --block 4 --input '0=4xi32=1 2 3 4' --expect 1=1xi32=10
  warpcheck run test.mlir | FileCheck test.mlir")]
pub struct Args {
    /// An MLIR file, a case folder, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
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
    engine: EngineFlags,
    #[command(flatten)]
    kernel: KernelFlags,
}

impl Args {
    pub fn execute(self, report: &mut Report) -> Result<()> {
        let mut engine = self.engine.engine();
        let outputs =
            keyed("--output", &self.output, |text| Ok(PathBuf::from(text.strip_prefix('@').unwrap_or(text))))?;
        let case = if self.file.is_dir() { Some(Case::load(&self.file)?) } else { None };
        let files = case.as_ref().map_or(std::slice::from_ref(&self.file), |case| &case.files);
        if files.len() > 1 && (self.save.is_some() || !outputs.is_empty()) {
            return Err(Error::invalid("`--output` and `--save` need one kernel, and this case has several"));
        }
        check_save(self.save.as_deref())?;
        engine.settings.backend = self.engine.backend.or(case.as_ref().map(|case| case.backend)).unwrap_or_default();
        let run = self.run(case.as_ref())?;

        for file in files {
            let source = self.kernel.read_part(file)?;
            let launch = case.as_ref().map_or_else(Launch::default, |case| case.launch_for(&source));
            let kernel = self.kernel.lower(source, launch)?;
            // A wrong key is an error before the run, and not after it.
            for &key in outputs.keys() {
                kernel.parameter(key)?;
            }
            let execution = engine.run(&kernel, &run)?;
            report.record(&execution);
            notes::choices(&execution.choices, report);
            let heading = if files.len() > 1 { format!("{}:\n", file.display()) } else { String::new() };
            terminal::print(&(heading + &execution.summary()))?;
            for (&key, path) in &outputs {
                match execution.output(key) {
                    Some(output) => output.array.save(path)?,
                    None => report.notes.push(format!("the run stopped, so there is no {key} to write")),
                }
            }
            if let Some(folder) = &self.save {
                engine.save(folder, &kernel, &run, &execution)?;
            }
        }
        notes::adapter(&engine, report);
        Ok(())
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
