//! `warpcheck bench`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags};
use super::watch::WatchFlags;
use super::{notes, terminal};
use crate::{Backend, Bench, Measurement, Report, Result, gpu, printable, table};
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Time kernels on the simulator and on a GPU, side by side
#[derive(clap::Args)]
#[command(after_help = "\
Both back ends are timed unless --backend names one. A kernel is not timed if it has findings, or if the two disagree.

Examples:
  warpcheck bench lowered.mlir
  warpcheck bench before.mlir after.mlir --backend gpu --repeats 20")]
pub struct Args {
    /// Files of MLIR or LLVM IR, which share one table
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// How many runs are timed
    #[arg(long, value_name = "N", default_value = "5")]
    repeats: NonZeroUsize,
    /// How many untimed runs come first
    #[arg(long, value_name = "N", default_value_t = 1)]
    warm_up: usize,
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
        self.watch.require_one_file(self.files.len())?;
        let engine = self.engine.engine();
        let backends = match self.engine.backend {
            Some(only) => vec![only],
            None if engine.settings.adapter.is_some() || gpu::adapters().is_ok() => vec![Backend::Sim, Backend::Gpu],
            None => {
                let note = "only the simulator is timed, as there is no adapter; see `warpcheck devices`";
                report.notes.push(note.to_owned());
                vec![Backend::Sim]
            }
        };
        let bench = Bench {
            backends,
            inputs: self.arrays.inputs()?,
            tolerance: self.arrays.tolerance(),
            warm_up: self.warm_up,
            repeats: self.repeats,
        };

        // What was measured before an error is still shown.
        let mut measurements = Vec::new();
        let outcome: Result<()> = self.files.iter().try_for_each(|file| {
            let kernel = self.kernel.load(file, &self.arrays)?;
            self.watch.print(&engine, &kernel, &bench.inputs)?;
            let timed = engine.bench(&kernel, &bench, report)?;
            notes::choices(&timed.choices, report);
            if timed.measurements.is_empty() {
                report.notes.push(format!("{} is not timed, as it has findings", kernel.source.name()));
            }
            measurements.extend(timed.measurements);
            Ok(())
        });
        notes::adapter(&engine, report);
        report.detail("measurements", &measurements);
        if !measurements.is_empty() {
            let times = times_table(&measurements);
            let work = work_table(&measurements, bench.backends.len());
            terminal::print(&format!("{times}\n{work}"))?;
        }
        outcome
    }
}

fn times_table(measurements: &[Measurement]) -> String {
    let row = |it: &Measurement| {
        let time = |ms: Option<f64>| ms.map_or("-".to_owned(), |ms| scaled(ms / 1e3, "s"));
        let rate = |count: u64, unit| scaled(count as f64 / it.least_ms * 1e3, unit);
        [
            printable(&it.file),
            it.backend.name().to_owned(),
            time(Some(it.least_ms)),
            time(Some(it.median_ms)),
            format!("{:.0}%", (it.most_ms - it.least_ms) / it.median_ms * 100.0),
            rate(it.operations, "FLOP/s"),
            rate(it.global_bytes, "B/s"),
            time(it.compile_ms),
            time(it.transfer_ms),
        ]
    };
    let head = ["kernel", "on", "least", "median", "spread", "arithmetic", "global memory", "compile", "transfer"];
    table(&head, measurements.iter().map(row))
}

fn work_table(measurements: &[Measurement], backends: usize) -> String {
    let row = |it: &Measurement| {
        [
            printable(&it.file),
            scaled(it.operations as f64, "FLOP"),
            scaled(it.global_bytes as f64, "B"),
            scaled(it.workgroup_bytes as f64, "B"),
            it.barriers.to_string(),
        ]
    };
    let head = ["kernel", "operations", "global memory", "workgroup memory", "barriers"];
    table(&head, measurements.iter().step_by(backends).map(row))
}

/// About three digits, with a metric prefix.
fn scaled(number: f64, unit: &str) -> String {
    if !number.is_normal() {
        return "-".to_owned();
    }
    let thousands = (number.log10() / 3.0).floor().clamp(-2.0, 5.0);
    let prefix = ["µ", "m", "", "k", "M", "G", "T", "P"][(thousands + 2.0) as usize];
    let number = number / 1000f64.powf(thousands);
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$} {prefix}{unit}")
}
