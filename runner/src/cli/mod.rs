//! The command line: reads it, hands it to a command, and shows what came of that.

mod bench;
mod bisect;
mod compare;
mod devices;
mod emit;
mod flags;
mod fuzz;
mod run;
mod terminal;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::path::PathBuf;
use std::thread;
use warpcheck::{Error, Limits, Report, Result, stack_size};

/// Runs MLIR and IREE GPU kernels without their GPU, and finds their races and wrong numbers
#[derive(Parser)]
#[command(
    name = "warpcheck",
    version,
    max_term_width = 120,
    after_help = "\
Examples:
  warpcheck run lowered.mlir                  run a kernel on random inputs, with every check on
  warpcheck compare source.mlir lowered.mlir  see whether two stages compute the same
  warpcheck bisect dump.log                   name the pass that broke a kernel

Exit status: 0 clean, 1 a finding, 2 bad input, 3 valid input that cannot be run here."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write the outcome as JSON, whatever the exit status
    #[arg(long, global = true, value_name = "FILE")]
    report: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Compare(compare::Args),
    Bisect(bisect::Args),
    Fuzz(fuzz::Args),
    Bench(bench::Args),
    Emit(emit::Args),
    Devices(devices::Args),
    /// Print a shell's completion script
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn execute(self, report: &mut Report) -> Result<()> {
        match self {
            Command::Run(args) => args.execute(report),
            Command::Compare(args) => args.execute(report),
            Command::Bisect(args) => args.execute(report),
            Command::Fuzz(args) => args.execute(report),
            Command::Bench(args) => args.execute(report),
            Command::Emit(args) => args.execute(report),
            Command::Devices(args) => args.execute(report),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "warpcheck", &mut script);
                terminal::print(&String::from_utf8_lossy(&script))
            }
        }
    }
}

/// Returns the exit status.
pub fn main() -> u8 {
    let mut report = Report::default();
    let parsed = Cli::command().try_get_matches().and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let path = match parsed {
        Ok((cli, matches)) => {
            let nesting = matches.subcommand().and_then(|(_, flags)| flags.try_get_one("max_nesting").ok()?.copied());
            let outcome = with_stack(nesting.unwrap_or(Limits::default().nesting), || cli.command.execute(&mut report));
            report.error = outcome.err().or(report.error);
            terminal::show(&report);
            cli.report
        }
        Err(usage) => {
            _ = usage.print();
            report.error = usage.use_stderr().then(|| Error::invalid(usage.to_string().trim_start_matches("error: ")));
            report_path()
        }
    };
    if let Some(Err(error)) = path.map(|path| report.save(&path)) {
        report = Report { error: Some(error), ..Report::default() };
        terminal::show(&report);
    }
    report.exit_status()
}

/// Does `work` on a thread with enough stack for IR that is nested this deep.
fn with_stack(nesting: usize, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(stack_size(nesting)).spawn_scoped(scope, work);
        let worker = worker.map_err(|error| Error::unsupported(format!("cannot start a thread: {error}")))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The value of `--report` in a command line that does not parse.
fn report_path() -> Option<PathBuf> {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let flag = words.find(|word| word == "--report" || word.starts_with("--report="))?;
    let path = flag.strip_prefix("--report=").map(str::to_owned).or(words.next().filter(|word| !word.starts_with('-')));
    path.map(PathBuf::from)
}
